# Words for the steering study's tables.
terms:
  Probe's effect: >-
    How far a rating moves, in standard deviations of the ratings, when a state is moved along the
    probe's direction by one standard deviation of the property. That is the unit of a correlation.
  Steering effect: >-
    How far a rating moves along the pattern, as a share of how much ratings differ between concepts
    that far apart.
  pattern: How hidden states differ, on average, for one standard deviation of the property.
  probe's direction: The weights of a probe for the property, at the length of the pattern.
  shuffled directions: >-
    A baseline of directions that were fitted to shuffled values. Their band is where 95% of their
    effects lie, widened for the number of layers tried.
  gradient: How a rating changes with a name's state, from one backward pass.
  move backwards: The rating of such a concept falls when its state is moved up the property.
  dose: How far a state is moved, in standard deviations of the property.
  on scale kept: The share of the scale's probability that an edit leaves. Under 0.5, it does damage.
  swap carried: How much of the way to another concept's rating its whole state takes the answer.
  swap explained: The share of a whole swap's change that moving along the pattern alone gives.
  erasure: Every concept's state is moved along the pattern, until the probe reads the same from all.
settings:
  limit: most concepts
  low_words: words for the low end
  high_words: words for the high end
  frames: frames
  question: question
  questions: file of questions
  instruction: instruction
  scale: answers
  examples: examples in a prompt
  prompts: draws of examples
  shuffle_labels: examples' answers shuffled
  layers: layers tried
  dose: dose
  tested: concepts tested
  shuffles: shuffled directions
  controls: controls
  language: language of the names
  carriers: sentences around a name
  verdict_only: verdict alone
  wording.checksum: fingerprint of the questions
  controls.checksum: fingerprint of the controls
