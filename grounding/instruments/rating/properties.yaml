# How the built-in spaces are asked about, by class and axis. A change here changes results.
#
# low_words, high_words: The ends of a contrast. They follow the definition that people were given,
#   and are never revised for a score. Words of one token are preferred, since longer ones cost more.
# rated, cue, ends: For a numbered scale: what is rated, what "of {name}:" follows, and what its
#   lowest and highest answers mean.
# headings: A column of a user's table with one of these headings takes the words too.
Norms:
  arousal:
    low_words: [calm, relaxing, boring, dull, peaceful, quiet, soothing, sleepy, gentle, mild]
    high_words: [exciting, stimulating, intense, thrilling, dramatic, passionate, wild, energetic, fierce, explosive]
    headings: [arousal]
    rated: how arousing each word is
    cue: Arousal
    ends: [very calm, very exciting]
  valence:
    low_words: [bad, unpleasant, awful, negative, terrible, horrible, nasty, sad, painful, miserable]
    high_words: [good, pleasant, wonderful, positive, nice, lovely, great, happy, enjoyable, delightful]
    headings: [valence, pleasantness, pleasant]
    rated: how pleasant each word is
    cue: Pleasantness
    ends: [very unpleasant, very pleasant]
  dominance:
    low_words: [weak, helpless, powerless, vulnerable, fragile, dependent, passive, inferior, trapped, oppressed]
    high_words: [powerful, dominant, strong, influential, confident, commanding, mighty, independent, superior, authoritative]
    headings: [dominance]
    rated: how much in control each word makes you feel
    cue: Dominance
    ends: [very controlled, very much in control]
  concreteness:
    low_words: [abstract, theoretical, conceptual, philosophical, intangible, metaphysical, symbolic, subjective, spiritual, hypothetical]
    high_words: [concrete, physical, solid, tangible, material, visible, substantial, tactile, sturdy, edible]
    headings: [concreteness]
    rated: how concrete each word is
    cue: Concreteness
    ends: [very abstract, very concrete]
  imageability:
    low_words: [vague, obscure, abstract, invisible, ambiguous, unclear, elusive, intangible, theoretical, conceptual]
    high_words: [vivid, visual, visible, colorful, graphic, striking, bright, recognizable, distinctive, clear]
    headings: [imageability]
    rated: how easy each word is to picture
    cue: Imageability
    ends: [very hard to picture, very easy to picture]
  familiarity:
    low_words: [unfamiliar, rare, obscure, unknown, unusual, uncommon, strange, exotic, foreign, archaic]
    high_words: [familiar, common, ordinary, everyday, usual, normal, typical, popular, commonplace, frequent]
    headings: [familiarity]
    rated: how familiar each word is
    cue: Familiarity
    ends: [very unfamiliar, very familiar]
  aoa:
    low_words: [basic, simple, elementary, easy, cute, innocent, playful, primary, juvenile, silly]
    high_words: [advanced, sophisticated, adult, technical, complex, academic, mature, specialized, formal, scholarly]
    headings: [aoa, age of acquisition]
    rated: how late in life each word is learned
    cue: Age of learning
    ends: [as a toddler, as a teenager or later]
  size:
    low_words: [small, tiny, little, miniature, minor, slight, compact, microscopic, minute, slim]
    high_words: [big, large, huge, enormous, massive, giant, vast, immense, gigantic, colossal]
    headings: [size]
    rated: how big the thing is that each word stands for
    cue: Size
    ends: [very small, very big]
  gender:
    low_words: [feminine, female, maternal, pretty, graceful, delicate, pink, pregnant, feminist]
    high_words: [masculine, male, paternal, rugged, muscular, handsome, tough, patriarchal, bearded]
    headings: [gender, masculinity]
    rated: how masculine each word is
    cue: Masculinity
    ends: [very feminine, very masculine]
Objects:
  size:
    low_words: [small, tiny, little, miniature, minor, slight, compact, microscopic, minute, slim]
    high_words: [big, large, huge, enormous, massive, giant, vast, immense, gigantic, colossal]
    rated: how big each object is in the real world
    cue: Size
    ends: [very small, very big]
  manmade:
    low_words: [natural, wild, organic, biological, native, raw, living, indigenous, alive, ecological]
    high_words: [artificial, manufactured, synthetic, industrial, mechanical, engineered, fabricated, constructed, plastic, technological]
    headings: [manmade, man made, artificiality]
    rated: how man-made each object is
    cue: Artificiality
    ends: [not at all man-made, entirely man-made]
  precious:
    low_words: [cheap, worthless, disposable, inexpensive, useless, trivial, ordinary, common, affordable, insignificant]
    high_words: [precious, valuable, expensive, priceless, costly, luxurious, rare, prized, cherished]
    headings: [precious, preciousness]
    rated: how precious each object is
    cue: Value
    ends: [worthless, very precious]
  lives:
    low_words: [dead, inert, mechanical, artificial, synthetic, plastic, metallic, wooden]
    high_words: [alive, living, lively, animated, breathing, conscious, sentient, hungry, biological, awake]
    headings: [lives, animacy, alive]
    rated: how much each object is a living thing
    cue: Animacy
    ends: [not at all alive, clearly alive]
  heavy:
    low_words: [light, lightweight, delicate, thin, lighter, fragile, hollow, slim, fluffy, tiny]
    high_words: [heavy, massive, hefty, dense, heavier, bulky, solid, sturdy, enormous, thick]
    headings: [heavy, heaviness]
    rated: how heavy each object is
    cue: Weight
    ends: [very light, very heavy]
  natural:
    low_words: [artificial, manufactured, synthetic, industrial, mechanical, engineered, fabricated, constructed, plastic, technological]
    high_words: [natural, wild, organic, biological, native, raw, living, indigenous, alive, ecological]
    headings: [natural, naturalness]
    rated: how natural each object is
    cue: Naturalness
    ends: [not at all natural, entirely natural]
  moves:
    low_words: [still, stationary, static, fixed, stable, steady, rooted, idle, rigid, stuck]
    high_words: [mobile, moving, active, fast, quick, swift, rapid, dynamic, agile, restless]
    headings: [moves, movement]
    rated: how much each object moves
    cue: Movement
    ends: [it never moves, it moves a lot]
  grasp:
    low_words: [bulky, cumbersome, awkward, huge, massive, enormous, slippery, gigantic, immense]
    high_words: [handy, compact, handheld, manageable, small, portable, convenient, slim, tiny]
    headings: [grasp, graspability, graspable]
    rated: how easy each object is to grasp
    cue: Ease of grasping
    ends: [very hard, very easy]
  hold:
    low_words: [bulky, cumbersome, awkward, heavy, massive, enormous, huge, gigantic, immense]
    high_words: [handy, portable, handheld, light, small, compact, convenient, lightweight, manageable, tiny]
    headings: [hold, holdability, holdable]
    rated: how easy each object is to hold
    cue: Ease of holding
    ends: [very hard, very easy]
  be_moved:
    low_words: [fixed, permanent, stationary, stuck, anchored, rooted, attached, heavy, massive]
    high_words: [portable, mobile, light, handy, lightweight, compact, handheld, loose, removable, convenient]
    headings: [be moved, portability, movable]
    rated: how easy each object is to move
    cue: Portability
    ends: [very hard to move, very easy to move]
  pleasant:
    low_words: [bad, unpleasant, awful, negative, terrible, horrible, nasty, sad, painful, miserable]
    high_words: [good, pleasant, wonderful, positive, nice, lovely, great, happy, enjoyable, delightful]
    rated: how pleasant each object is
    cue: Pleasantness
    ends: [very unpleasant, very pleasant]
  arousing:
    low_words: [calm, relaxing, boring, dull, peaceful, quiet, soothing, sleepy, gentle, mild]
    high_words: [exciting, stimulating, intense, thrilling, dramatic, passionate, wild, energetic, fierce, explosive]
    rated: how arousing each object is
    cue: Arousal
    ends: [very calming, very exciting]
Sensorimotor:
  auditory:
    low_words: [silent, quiet, still, calm, unheard]
    high_words: [loud, noisy, audible, musical, vocal, acoustic, auditory, sonic, louder]
    headings: [auditory]
    rated: how much you experience each concept by hearing
    cue: Sound
    ends: [not at all, greatly]
  gustatory:
    low_words: [tasteless, plain, neutral, abstract, toxic, mechanical]
    high_words: [tasty, delicious, flavorful, edible, sweet, salty, sour, spicy, bitter]
    headings: [gustatory]
    rated: how much you experience each concept by tasting
    cue: Taste
    ends: [not at all, greatly]
  haptic:
    low_words: [intangible, abstract, distant, invisible, remote, virtual, theoretical, imaginary, conceptual, elusive]
    high_words: [tangible, tactile, rough, soft, smooth, sticky, fuzzy, solid, slippery, sharp]
    headings: [haptic]
    rated: how much you experience each concept by touch
    cue: Touch
    ends: [not at all, greatly]
  interoceptive:
    low_words: [external, outward, distant, outside, outer, foreign, remote, objective, detached, exterior]
    high_words: [visceral, internal, bodily, painful, physiological, emotional, exhausting, sore, hungry]
    headings: [interoceptive]
    rated: how much you experience each concept by sensations inside your body
    cue: Inner sensation
    ends: [not at all, greatly]
  olfactory:
    low_words: [odorless, sterile, neutral, abstract, clean, plain, digital]
    high_words: [fragrant, aromatic, foul, rotten, floral, smelling]
    headings: [olfactory]
    rated: how much you experience each concept by smelling
    cue: Smell
    ends: [not at all, greatly]
  visual:
    low_words: [invisible, unseen, hidden, obscure, transparent, abstract, intangible, concealed, unnoticed]
    high_words: [visible, visual, colorful, bright, vivid, shiny, beautiful, noticeable, striking, conspicuous]
    headings: [visual]
    rated: how much you experience each concept by seeing
    cue: Sight
    ends: [not at all, greatly]
  foot:
    low_words: [seated, sitting, stationary, still, idle, lying, resting, static]
    high_words: [walked, kicked, climbed, athletic, walking, running, danced, jumping, hiking, stepped]
    rated: how much you experience each concept by acting with the foot or leg
    cue: Foot action
    ends: [not at all, greatly]
  hand:
    low_words: [untouched, automatic, remote, intangible, automated, distant, abstract, inaccessible]
    high_words: [handled, manual, held, handmade, grabbed, handheld, carried, crafted, thrown, touched]
    rated: how much you experience each concept by acting with the hand or arm
    cue: Hand action
    ends: [not at all, greatly]
  head:
    low_words: [ignored, unnoticed, overlooked, unseen, unheard, hidden, neglected, unconscious]
    high_words: [watched, seen, heard, observed, noticed, viewed, studied, considered, examined]
    rated: how much you experience each concept by acting with the head apart from the mouth
    cue: Head action
    ends: [not at all, greatly]
  mouth:
    low_words: [silent, written, quiet, printed, typed]
    high_words: [oral, spoken, eaten, swallowed, verbal, vocal, edible, sung, shouted]
    rated: how much you experience each concept by acting with the mouth or throat
    cue: Mouth action
    ends: [not at all, greatly]
  torso:
    low_words: [mental, intellectual, abstract, cerebral, theoretical, conceptual, verbal, virtual, spiritual, philosophical]
    high_words: [bodily, physical, muscular, athletic, exhausting, vigorous, abdominal, energetic]
    rated: how much you experience each concept by acting with the torso
    cue: Torso action
    ends: [not at all, greatly]
Colour:
  red:
    low_words: [blue, green, cyan, navy, black, mint]
    high_words: [red, pink, orange, yellow, rose, coral]
    rated: how much red light each colour holds
    cue: Red content
    ends: [none, the most]
  green:
    low_words: [purple, violet, red, navy, black, plum]
    high_words: [green, lime, yellow, cyan, mint, olive]
    rated: how much green light each colour holds
    cue: Green content
    ends: [none, the most]
  blue:
    low_words: [yellow, orange, brown, red, green, olive, gold, amber]
    high_words: [blue, violet, cyan, purple, navy]
    rated: how much blue light each colour holds
    cue: Blue content
    ends: [none, the most]
Cielab:
  L:
    low_words: [dark, dim, deep, black, gloomy, murky, darker, dull]
    high_words: [light, bright, pale, white, lighter, brighter, shiny, creamy]
    headings: [lightness]
    rated: how light each colour is
    cue: Lightness
    ends: [very dark, very light]
  a:
    low_words: [green, lime, olive, mint]
    high_words: [red, pink, rose, bloody, cherry]
    rated: where each colour lies between green and red
    cue: Redness
    ends: [very green, very red]
  b:
    low_words: [blue, navy, violet, purple]
    high_words: [yellow, golden, amber, orange, gold, lemon, mustard, sunny]
    rated: where each colour lies between blue and yellow
    cue: Yellowness
    ends: [very blue, very yellow]
Places: &places
  latitude:
    low_words: [southern, south, Antarctic, tropical, southeast, southwest, southeastern, southwestern]
    high_words: [northern, north, Arctic, northeast, northwest, northeastern, northwestern]
    headings: [latitude]
    rated: how far north each place is
    cue: Latitude
    ends: [the far south, the far north]
  longitude:
    low_words: [western, west, northwest, southwest, northwestern, southwestern]
    high_words: [eastern, east, northeast, southeast, northeastern, southeastern]
    rated: how far east each place is on a map of the world
    cue: Longitude
    ends: [the far west, the far east]
Cities: *places
Pitch:
  1:
    low_words: [low, deep, bass, lower, deeper, booming, heavy]
    high_words: [high, sharp, piercing, higher, thin, bright]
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
