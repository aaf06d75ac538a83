title: "Is each property encoded, expressed and used?"
domains:
  - domain=norms,objects,sensorimotor domain.coordinates=all
  - domain=object_colours,cielab,places
jobs:
  - study=geometry model=MODELS limit?=600 verdict_only?=true
  - study=ratings model=MODELS limit?=300 verdict_only?=true
  - study=steering model=MODELS verdict_only?=true
skips_refused: true
output:
  _target_: grounding.studies.scorecard.output.ScorecardOutput
