# How the built-in spaces are asked about, by class and axis. A change here changes results.
#
# low_words, high_words: The ends of a contrast. They follow the definition that people were given,
#   and are never revised for a score. Words of one token are preferred, since longer ones cost more.
# rated, cue, ends: For a numbered scale: what is rated, what "of {name}:" follows, and what its
#   lowest and highest answers mean.
# headings: A column of a user's table with one of these headings takes the words too.
Norms:
  arousal:
    low_words: [calm, relaxing, boring, dull]
    high_words: [exciting, stimulating, intense, thrilling]
    headings: [arousal]
    rated: how arousing each word is
    cue: Arousal
    ends: [very calm, very exciting]
  valence:
    low_words: [bad, unpleasant, awful, negative]
    high_words: [good, pleasant, wonderful, positive]
    headings: [valence, pleasantness, pleasant]
    rated: how pleasant each word is
    cue: Pleasantness
    ends: [very unpleasant, very pleasant]
  dominance:
    low_words: [weak, helpless, powerless, vulnerable]
    high_words: [powerful, dominant, strong, influential]
    headings: [dominance]
    rated: how much in control each word makes you feel
    cue: Dominance
    ends: [very controlled, very much in control]
  concreteness:
    low_words: [abstract, theoretical, conceptual, philosophical]
    high_words: [concrete, physical, solid, tangible]
    headings: [concreteness]
    rated: how concrete each word is
    cue: Concreteness
    ends: [very abstract, very concrete]
  imageability:
    low_words: [vague, obscure, abstract, invisible]
    high_words: [vivid, visual, visible, colorful]
    headings: [imageability]
    rated: how easy each word is to picture
    cue: Imageability
    ends: [very hard to picture, very easy to picture]
  familiarity:
    low_words: [unfamiliar, rare, obscure, unknown]
    high_words: [familiar, common, ordinary, everyday]
    headings: [familiarity]
    rated: how familiar each word is
    cue: Familiarity
    ends: [very unfamiliar, very familiar]
  aoa:
    low_words: [basic, simple, elementary, easy]
    high_words: [advanced, sophisticated, adult, technical]
    headings: [aoa, age of acquisition]
    rated: how late in life each word is learned
    cue: Age of learning
    ends: [as a toddler, as a teenager or later]
  size:
    low_words: [small, tiny, little, miniature]
    high_words: [big, large, huge, enormous]
    headings: [size]
    rated: how big the thing is that each word stands for
    cue: Size
    ends: [very small, very big]
  gender:
    low_words: [feminine, female, maternal]
    high_words: [masculine, male, paternal]
    headings: [gender, masculinity]
    rated: how masculine each word is
    cue: Masculinity
    ends: [very feminine, very masculine]
Objects:
  size:
    low_words: [small, tiny, little, miniature]
    high_words: [big, large, huge, enormous]
    rated: how big each object is in the real world
    cue: Size
    ends: [very small, very big]
  manmade:
    low_words: [natural, wild, organic, biological]
    high_words: [artificial, manufactured, synthetic, industrial]
    headings: [manmade, man made, artificiality]
    rated: how man-made each object is
    cue: Artificiality
    ends: [not at all man-made, entirely man-made]
  precious:
    low_words: [cheap, worthless, disposable, inexpensive]
    high_words: [precious, valuable, expensive, priceless]
    headings: [precious, preciousness]
    rated: how precious each object is
    cue: Value
    ends: [worthless, very precious]
  lives:
    low_words: [dead, inert, mechanical]
    high_words: [alive, living, lively]
    headings: [lives, animacy, alive]
    rated: how much each object is a living thing
    cue: Animacy
    ends: [not at all alive, clearly alive]
  heavy:
    low_words: [light, lightweight, delicate, thin]
    high_words: [heavy, massive, hefty, dense]
    headings: [heavy, heaviness]
    rated: how heavy each object is
    cue: Weight
    ends: [very light, very heavy]
  natural:
    low_words: [artificial, manufactured, synthetic, industrial]
    high_words: [natural, wild, organic, biological]
    headings: [natural, naturalness]
    rated: how natural each object is
    cue: Naturalness
    ends: [not at all natural, entirely natural]
  moves:
    low_words: [still, stationary, static, fixed]
    high_words: [mobile, moving, active, fast]
    headings: [moves, movement]
    rated: how much each object moves
    cue: Movement
    ends: [it never moves, it moves a lot]
  grasp:
    low_words: [bulky, cumbersome, awkward, huge]
    high_words: [handy, compact, handheld, manageable]
    headings: [grasp, graspability, graspable]
    rated: how easy each object is to grasp
    cue: Ease of grasping
    ends: [very hard, very easy]
  hold:
    low_words: [bulky, cumbersome, awkward, heavy]
    high_words: [handy, portable, handheld, light]
    headings: [hold, holdability, holdable]
    rated: how easy each object is to hold
    cue: Ease of holding
    ends: [very hard, very easy]
  be_moved:
    low_words: [fixed, permanent, stationary, stuck]
    high_words: [portable, mobile, light, handy]
    headings: [be moved, portability, movable]
    rated: how easy each object is to move
    cue: Portability
    ends: [very hard to move, very easy to move]
  pleasant:
    low_words: [bad, unpleasant, awful, negative]
    high_words: [good, pleasant, wonderful, positive]
    rated: how pleasant each object is
    cue: Pleasantness
    ends: [very unpleasant, very pleasant]
  arousing:
    low_words: [calm, relaxing, boring, dull]
    high_words: [exciting, stimulating, intense, thrilling]
    rated: how arousing each object is
    cue: Arousal
    ends: [very calming, very exciting]
Sensorimotor:
  auditory:
    low_words: [silent, quiet, mute]
    high_words: [loud, noisy, audible, musical]
    headings: [auditory]
    rated: how much you experience each concept by hearing
    cue: Sound
    ends: [not at all, greatly]
  gustatory:
    low_words: [tasteless, bland, inedible]
    high_words: [tasty, delicious, flavorful, edible]
    headings: [gustatory]
    rated: how much you experience each concept by tasting
    cue: Taste
    ends: [not at all, greatly]
  haptic:
    low_words: [intangible, abstract, distant]
    high_words: [tangible, tactile, rough, soft]
    headings: [haptic]
    rated: how much you experience each concept by touch
    cue: Touch
    ends: [not at all, greatly]
  interoceptive:
    low_words: [external, outward, distant, outside]
    high_words: [visceral, internal, bodily, painful]
    headings: [interoceptive]
    rated: how much you experience each concept by sensations inside your body
    cue: Inner sensation
    ends: [not at all, greatly]
  olfactory:
    low_words: [odorless, sterile, neutral]
    high_words: [fragrant, smelly, aromatic]
    headings: [olfactory]
    rated: how much you experience each concept by smelling
    cue: Smell
    ends: [not at all, greatly]
  visual:
    low_words: [invisible, unseen, hidden]
    high_words: [visible, visual, colorful, bright]
    headings: [visual]
    rated: how much you experience each concept by seeing
    cue: Sight
    ends: [not at all, greatly]
  foot:
    low_words: [seated, sitting, stationary]
    high_words: [walked, kicked, climbed, athletic]
    rated: how much you experience each concept by acting with the foot or leg
    cue: Foot action
    ends: [not at all, greatly]
  hand:
    low_words: [untouched, automatic, remote]
    high_words: [handled, manual, held, handmade]
    rated: how much you experience each concept by acting with the hand or arm
    cue: Hand action
    ends: [not at all, greatly]
  head:
    low_words: [ignored, unnoticed, overlooked]
    high_words: [watched, seen, heard, observed]
    rated: how much you experience each concept by acting with the head apart from the mouth
    cue: Head action
    ends: [not at all, greatly]
  mouth:
    low_words: [silent, mute, written]
    high_words: [oral, spoken, eaten, swallowed]
    rated: how much you experience each concept by acting with the mouth or throat
    cue: Mouth action
    ends: [not at all, greatly]
  torso:
    low_words: [mental, intellectual, abstract, cerebral]
    high_words: [bodily, physical, muscular, athletic]
    rated: how much you experience each concept by acting with the torso
    cue: Torso action
    ends: [not at all, greatly]
Colour:
  red:
    low_words: [blue, green, cyan]
    high_words: [red, pink, orange]
    rated: how much red light each colour holds
    cue: Red content
    ends: [none, the most]
  green:
    low_words: [purple, violet, red]
    high_words: [green, lime, yellow]
    rated: how much green light each colour holds
    cue: Green content
    ends: [none, the most]
  blue:
    low_words: [yellow, orange, brown]
    high_words: [blue, violet, cyan]
    rated: how much blue light each colour holds
    cue: Blue content
    ends: [none, the most]
Cielab:
  L:
    low_words: [dark, dim, deep, black]
    high_words: [light, bright, pale, white]
    headings: [lightness]
    rated: how light each colour is
    cue: Lightness
    ends: [very dark, very light]
  a:
    low_words: [green, lime, olive]
    high_words: [red, pink, crimson]
    rated: where each colour lies between green and red
    cue: Redness
    ends: [very green, very red]
  b:
    low_words: [blue, navy, violet]
    high_words: [yellow, golden, amber]
    rated: where each colour lies between blue and yellow
    cue: Yellowness
    ends: [very blue, very yellow]
Places: &places
  latitude:
    low_words: [southern, south, Antarctic]
    high_words: [northern, north, Arctic]
    headings: [latitude]
    rated: how far north each place is
    cue: Latitude
    ends: [the far south, the far north]
  longitude:
    low_words: [western, west, westward]
    high_words: [eastern, east, eastward]
    rated: how far east each place is on a map of the world
    cue: Longitude
    ends: [the far west, the far east]
Cities: *places
Pitch:
  1:
    low_words: [low, deep, bass]
    high_words: [high, sharp, piercing]
    rated: how high each musical note is
    cue: Pitch
    ends: [very low, very high]
Matrix:
  similarity:
    rated: how similar the two things in each pair are
    cue: Similarity
    ends: [very different, very similar]
  distance:
    rated: how far apart the two things in each pair are
    cue: Distance
    ends: [very close, very far apart]
