title: "Is each property encoded, expressed and used?"
domains:
  - domain=norms,objects,sensorimotor domain.coordinates=all
  - domain=object_colours,cielab,places
jobs:
  - study=geometry model=MODELS limit?=600
  - study=ratings model=MODELS limit?=100
  - study=steering model=MODELS verdict_only?=true
skips_refused: true
output:
  _target_: grounding.studies.scorecard.output.ScorecardOutput
