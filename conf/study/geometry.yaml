# @package _global_
defaults:
  - /domain: colour
  - /model: gpt2
  - _self_

study:
  _target_: grounding.studies.geometry.study.Geometry
seed: 0
limit: null  # the most names, as a seeded sample
carriers:  # a name's state is its mean over these sentences
  - "They talked about {name}."
  - "The next entry is {name}."
pooling: mean  # mean or last, over the name's tokens
hold_out: concepts  # or words, or groups: what test concepts share with no training concept
folds: 5
permutations: 1000
neighbours: 10
sample: 2000  # the most concepts that are compared in pairs, or shuffled
controls: null  # cheaper explanations, as [COLUMN, frequency, FILE_OF_VECTORS]
language: en  # for frequency: a code, or the column that holds each row's
train_on: null  # with domain.group and domain.concept: the groups to fit on. Each other group is scored
predict: null  # a file of names without values; the run writes predictions.csv
untrained: true  # false leaves out the untrained copy, which halves the time
verdict_only: false  # true leaves out the figures, and the measures that decide no verdict
