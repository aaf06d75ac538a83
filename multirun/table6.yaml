title: "Table 6: Decoding"
shared: domain=colour split=unseen_concepts world_transform=original
jobs:
  - model=MODELS
output:
  _target_: grounding.report.outputs.Description
  sections: grounding.report.descriptions.decoding
