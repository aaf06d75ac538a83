# @package _global_
defaults:
  - /domain: norms
  - /model: gpt2
  - _self_

study:
  _target_: grounding.studies.steering.study.Steering
seed: 0
layers: null  # to choose among, such as [2,6] or all; by default four, up to two thirds of the depth
dose: 1.0  # how far a real edit moves a state, in standard deviations of the axis
verdict_only: false  # true leaves out the curves, the swap, erasure and the other axes
limit: 1500  # the most concepts in all, as a seeded sample
tested: 100  # how many of them the effect is measured on
shuffles: 1000  # directions of each kind that are fitted to shuffled values
controls: null  # what the directions hold fixed, as [COLUMN, frequency, FILE_OF_VECTORS]
language: en  # for frequency: a code, or the column that holds each row's
carriers:  # the directions come from states in these sentences
  - "They talked about {name}."
  - "The next entry is {name}."
low_words: null  # the words for the low end, as in [bad, unpleasant, awful]; built-in properties have theirs
high_words: null
frames: null  # sentences with {name} that end just before such a word; by default five neutral ones
# Setting question, instruction, scale or examples asks for an answer on a scale instead.
question: null  # the text up to the answer, with {name} or any column; by default the axis's own
instruction: null  # text before the examples
scale: null  # the answers from low to high, by default 1 to 9, or words such as [bad, good]
questions: null  # a YAML file with the words or the question for each of several columns
examples: null  # on a scale, 12 by default; none for a chat model, an API or a matrix's pairs
prompts: 1  # draws of examples, whose ratings are averaged
shuffle_labels: false  # shuffle the answers among the examples, as a control
