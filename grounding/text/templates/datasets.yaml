# Notes on the data of the thesis's studies.

size: The data is {{ count | thousands }} {{ units }} from {{ origin }}.
synthetic: >-
  Synthetic data, {% if is_planted %}with a planted effect:
  {{ say("datasets.effects." ~ kind) }}{% else %}with no effect planted{% endif %}.
effects:
  templates: where a thing is decides what is said of it
  phrases: a pair is a metaphor if its noun is even-numbered
  triples: each functional relation keeps to 4 of the 20 nouns
  descriptions: relations of one family share their nouns
  photos: each description is true of its scene

no_images: It does not name images, so repeats within an image could not be removed.
count_ignored: A triple counts once in an image, whatever its count says.
no_count: It has no count, so each row counts once.

box_unit: Boxes are read as {{ "pixels" if in_pixels else "shares of the image" }}.
split_drawn: It gives no split, so 80% were drawn for train, and 10% each for val and test.
limit: limit={{ limit }} kept {{ kept }} of {{ total | thousands }} images.
splits: >-
  Images: {{ train | thousands }} train, {{ val | thousands }} val, {{ test | thousands }} test.

# Each opens a note that counts the things which had it. run.json lists them under these words too.
problems:
  repeated_pair: Pairs that are listed more than once, and kept so
  no_vector: Pairs left out, since a word has no vector
  wordless_triple: Triples left out, since a part has no word
  wordless_description: Descriptions left out, since they have no word
  unlisted_image: Captions of an image that is not listed
  no_boxes: Images without their file of boxes
  incomplete_pair: Pairs left out, since a name or the image's size is missing
  empty_box: Pairs left out, since a box is empty or outside its image
  cut_box: Pairs with a box that was cut to fit its image
  missing_image: Images left out, since they are missing
  broken_image: Images left out, since they are broken
  clipped_image: Images of over 8 bits, whose values were clipped at 255 (convert them to 8 bits)
  leaked_image: Held-out images left out, since they are in the train split too
  nothing_detected: own_photos in which the detector found nothing
