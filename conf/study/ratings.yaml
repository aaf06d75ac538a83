# @package _global_
defaults:
  - /domain: null  # such as norms; with none, only the names in predict are rated
  - /model: gpt2
  - _self_

study:
  _target_: grounding.studies.ratings.study.RatingStudy
seed: 0
limit: null  # the most concepts or pairs, as a seeded sample
verdict_only: false  # true leaves out the figures
low_words: null  # the words for the low end, as in [bad, unpleasant, awful]; built-in properties have theirs
high_words: null
frames: null  # sentences with {name} that end just before such a word; by default five neutral ones
# Setting question, instruction, scale or examples asks for an answer on a scale instead.
question: null  # the text up to the answer, with {name} or any column; by default the axis's own
instruction: null  # text before the examples
scale: null  # the answers from low to high, by default 1 to 9, or words such as [bad, good]
questions: null  # a YAML file with the words or the question for each of several columns
examples: null  # on a scale, 12 by default; none for a chat model, an API or a matrix's pairs
prompts: 5  # draws of examples, whose ratings are averaged
shuffle_labels: false  # shuffle the answers among the examples, as a control
samples: 5  # answers for each query, from a model that gives no probabilities
controls: null  # cheaper explanations, as [COLUMN, frequency, FILE_OF_VECTORS]
language: en  # for frequency: a code, or the column that holds each row's
predict: null  # a file of names without values; the run writes predictions.csv
