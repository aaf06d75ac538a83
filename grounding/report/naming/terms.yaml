# Words for every study's tables. A study adds its own in a file like this one.
terms:
  cannot tell: The 95% interval allows both a real effect and none. A narrower interval would decide.
  real but negligible: The 95% interval lies above chance, but below the margin.
  does not apply: >-
    Steering needs ratings that follow the property, and the model's are not shown to. This is not
    a no.
  not run: The runs that this needs are not among the results.
  not asked: The question does not arise, given the replies before it.
  lead: The model's score minus the baseline's, on the same concepts.
  noise ceiling: >-
    The best score that the noise in people's ratings allows, on the same measure as the score
    beside it.
  p = 1.000: >-
    No evidence for the claim. A test of whether a score is above chance gives this to any score at
    or below chance.
  spelling: A baseline that knows only how each name is written.
  Encoded?: Can it be read from the hidden states, better than from spelling or untrained weights?
  Expressed?: Do the model's own ratings follow people's when it is asked about the property?
  Used?: Do the model's ratings move when its states are moved along the probe's direction?
  Follows the query?: Do the names that the model gives to points move with those points?
  margin: The smallest difference that is taken to matter.
  "±": One standard deviation over seeds, which are repeats with other random choices.
  "†": The published figure is in error, as the note with this mark explains.
  synthetic data: Generated data, which shows that the method works and says nothing of real language.
settings:
  study: study
  sweep: set of runs
  seed: random seed
  limit: largest sample
  protocol_version: version of the method
  model: model
  model.name: model's name or folder
  model.path: file of word vectors
  model.revision: version of the weights
  model.precision: precision
  model.chat: chat template used
  model.system: system prompt
  model.base_url: server
  model.thinking_tokens: most tokens of reasoning
  domain: concept space
  domain.shots: examples in a prompt
  domain.path: file of concepts
  domain.name: name of the space
  domain.checksum: fingerprint of the data
  domain.geometry: shape of the space
  domain.coordinates: columns used as coordinates
  domain.group: column of groups
  domain.concept: column of concepts
  domain.rater: column of raters
  domain.categories: columns of categories
  domain.missing: codes for a missing value
  domain.transform: transform of the values
  domain.filter: rows kept
  domain.penalty: distance of an answer that is no label
  domain.names: names kept
  domain.kind: kind of place
  domain.most_viewed: best-known places kept
  domain.senses: words with a sense in brackets kept
  domain.bad_rows: if a row cannot be used
  data: data set
  data.path: data file
  data.checksum: fingerprint of the data
names:
  colour: Colours
  xkcd: The xkcd colours
  cielab: Colours in CIELAB
  cardinal: Compass directions
  spatial: Spatial words
  cities: Cities
  places: Places
  months: Months
  pitch: Musical notes
  norms: Word norms
  objects: Objects
  object_colours: Colours of objects
  sensorimotor: Senses and the body
properties:
  norms: "{}"
  objects: object {}
  object_colours: "{}"
  sensorimotor: "{} strength"
families:
  Feeling: {norms: [valence, arousal, dominance]}
  Words: {norms: []}
  Objects: {objects: []}
  Senses: {sensorimotor: [auditory, gustatory, haptic, interoceptive, olfactory, visual]}
  Body: {sensorimotor: []}
  Colour and place: {object_colours: [], cielab: [], places: []}
axes:
  norms: {aoa: age of acquisition, size: semantic size}
  objects:
    size: real-world size
    manmade: man-made
    lives: alive
    grasp: graspable
    hold: holdable
    be_moved: movable
  cielab: {L: lightness, a: green–red, b: blue–yellow}
compared_across_options: {model.precision}
spaces:
  Colour: Each colour name lies at its red, green and blue values.
  Xkcd: Each colour name, from the xkcd survey, lies at its red, green and blue values.
  Cielab: Each colour name lies at its point in CIELAB, whose distances follow perception.
  Cities: Each city lies at its latitude and longitude.
  Places: Each named place lies at its latitude and longitude.
  Months: The months lie on a circle.
  Pitch: Each note lies at its pitch.
  Norms: Each word lies at people's mean rating of it for {coordinates}.
  ObjectColours: Each object lies at the share that people gave to each of eleven colours.
  Objects: Each object lies at people's mean rating of it for {coordinates}.
