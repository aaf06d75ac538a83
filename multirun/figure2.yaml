title: "Figure 2: Colours in the original, a rotated and a random world"
shared: domain=colour split=zero_shot world_transform=original,rotated,random limit=null
jobs:
  - model=random_domain
output:
  _target_: grounding.report.outputs.Plot
  figure: grounding.report.figures.worlds
