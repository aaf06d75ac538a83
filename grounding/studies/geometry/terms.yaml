# Words for the geometry study's tables.
terms:
  Probe R²: >-
    A linear map is fitted from the states to the true coordinates, and tested on concepts that it
    has not seen. R² is the share of the variance that it explains: 1 is perfect, and 0 is chance.
  Probe AUC: >-
    How often the probe ranks a held-out concept of one level above one of another, averaged over
    the levels of a category. 1 is perfect, and 0.5 is chance.
  Probe ρ: The rank correlation between that map's predictions and the truth. Chance is 0.
  lead: >-
    The model's score minus the baseline's, on the same concepts. A baseline's probe that does worse
    than chance counts as being at chance.
  on new groups: Whole groups of concepts, such as countries, are kept out of the probe's training.
  Similarity ρ: >-
    The rank correlation between the distances among the states and the true distances. Chance is 0.
  Shared neighbours: The share of each concept's nearest concepts on which the two spaces agree.
  Transfer r: Pearson's r between the truth in one group and a probe that was fitted on other groups.
  Within-word r: Pearson's r between the probe and the truth, over the differences among a word's rows.
  added R²: The share of the variance that the states add to probes of spelling and any controls.
  the controls: A baseline that knows only the user's own explanations, such as word frequency.
  untrained weights: A baseline of the same network with random weights.
  input embeddings: A baseline of the model's own word vectors, before any layer has read them.
  group centroids: A baseline that knows only each concept's group, such as a place's country.
settings:
  limit: most concepts
  carriers: sentences around a name
  pooling: tokens of a name used
  hold_out: what the probe's test holds out
  folds: folds
  permutations: shuffles
  neighbours: neighbours compared
  sample: most concepts compared in pairs
  controls: controls
  language: language of the frequencies
  train_on: groups trained on
  predict: names to predict
  untrained: untrained baseline
  verdict_only: only what the verdict needs
