# Words for the ratings study's tables.
terms:
  Rating ρ: >-
    The rank correlation between the model's ratings and people's. 1 is the same order, and 0 is
    chance.
  Contrast ρ: >-
    The rank correlation between people's ratings and the model's preference for the words of a
    property's high end over those of its low end. 1 is the same order, and 0 is chance.
  the unnamed control: The same examples under a question that names no property.
  unnamed ρ: The correlation when the same examples stand under a question that names no property.
  partial ρ: The correlation that is left once the controls have been taken out.
  worst frame: The lowest correlation after any one of the neutral sentences.
  likeliest-answer ρ: The correlation if only the likeliest answer counts, with no weighting.
  Pearson's r: The linear correlation between the model's ratings and people's.
  on scale: >-
    The probability that the model gives one of the scale's answers. Near 0, it is not answering
    the question.
settings:
  limit: most concepts or pairs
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
  samples: answers sampled for a query
  controls: controls
  language: language of the names
  predict: file of names to rate
  wording.checksum: fingerprint of the questions
  controls.checksum: fingerprint of the controls
  predict.checksum: fingerprint of the names to rate
