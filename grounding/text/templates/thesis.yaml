# The six studies of Ghanimifard's thesis. A claim is named after the metric that answers it.
units: "{{ units }}, {{ 'as means over %d seeds' % seeds if seeds > 1 else 'with one seed' }}"

compose:
  page:
    title: Does a language model learn what "and", "or" and "not" do to spatial words?
    introduction:
      - >-
        A template says how well a phrase such as "above" fits each cell around a landmark. A small
        language model is trained on phrases that were said of cells, and is told the cell. Its
        probability for a phrase, cell by cell, is then compared with that phrase's template.
      - This is a study from Ghanimifard's thesis on spatial language (2020).
    figures:
      templates:
        title: Templates, and what the model learned
        caption: >-
          Each square is the grid around a landmark, and brighter cells fit the phrase better. The
          phrases were chosen by name, and not by how well they were learned.
    example: One phrase
  claims:
    spearman_all:
      question: Does it learn where each phrase is true?
      measure: Spearman's ρ with the templates
      units: phrases
      control: the untrained network
    spearman_and_unmirrored:
      question: Does that hold for "a and b" when neither it nor "b and a" was seen?
      measure: Spearman's ρ with the templates
      units: phrases

metaphor:
  page:
    title: Do word vectors show which adjective-noun pairs are metaphors?
    introduction:
      - >-
        A small network gets the fixed vectors of two words, as in "bright idea" or "bright
        painting", and must say whether the pair is a metaphor. It is tested on pairs that it was
        not trained on.
      - This is a study from Ghanimifard's thesis on spatial language (2020).
    example: The first test pair
  claims:
    accuracy:
      question: Does it tell metaphors from literal pairs?
      measure: Accuracy
      units: test pairs
      chance: the commoner label

bias:
  page:
    title: Do functional relations go with more predictable things than geometric ones?
    introduction:
      - >-
        A thing that is "in" or "on" another is usually held by it, while anything can be "above"
        anything. A language model scores triples of a target, a relation and a landmark. If
        functional relations keep narrower company, its perplexity is lower on theirs.
      - This is a study from Ghanimifard's thesis on spatial language (2020).
    example: The first test triple
  claims:
    class_ratio:
      question: Is perplexity higher for geometric relations?
      measure: The ratio of geometric to functional perplexity
      units: relations
      chance: no difference
      control: a model trained on equal numbers of each relation
    frog_preferred:
      question: Is the frog outside the pond likelier than the pond outside the frog?
      measure: The share of sentences likelier with the small thing first
      units: sentences
      control: the same with plain "and"

pvectors:
  page:
    title: Which spatial relations can stand in for each other?
    introduction:
      - >-
        Each relation is put into the sentences of every other, and a language model scores the
        result. A relation's scores are its P-vector. The checks below reuse a few vectors for all
        their questions, so they have no intervals.
      - This is a study from Ghanimifard's thesis on spatial language (2020).
    figures:
      vectors:
        title: The P-vectors
        caption: >-
          Each row is a relation, put into the sentences of each column's relation. White lines part
          the clusters of relations that behave alike.
    example: The relations that best fit the sentences of "{{ relation }}"
  claims:
    analogy:
      question: Do P-vectors solve "left is to right as above is to what"?
      measure: The share answered rightly
      units: questions
    odd_one_out:
      question: Do they find the odd one out among three relations?
      measure: The share answered rightly
      units: questions

attention:
  page:
    title: For which words does a captioner look at the image?
    introduction:
      - >-
        A network writes a caption for a photo, word by word. For each word it divides its attention
        between the image and what it already knows from the words so far. The share that goes to
        the image is its visual attention.
      - This is a study from Ghanimifard's thesis on spatial language (2020).
    figures:
      words:
        title: Where the captioner looks
        caption: >-
          Each row is one caption. The photo is lit where the attention is, and the number beside
          each word is its visual attention.
      relations:
        title: Attention around each relation
        caption: >-
          Mean attention over the image, for a relation's word and for the nouns before it (the
          target) and after it (the landmark). Counts are in parentheses.
    example: The first test photo's caption, with each word's visual attention
  claims:
    loss_gain:
      question: Does the image help it at all?
      measure: The fall in loss per word from a blind model's
      units: test words
      chance: no help
    visual_noun:
      question: How much does it look for nouns, and for prepositions?
      measure: The visual attention for nouns
      units: nouns
      control: that for prepositions

describe:
  page:
    title: Does knowing where two things are help a model to describe them?
    introduction:
      - >-
        A network gets a photo with two boxes, and must say what is in the first (the target), how
        it relates to the second (the landmark), and what that is. The models differ in what they
        see, and in whether they are told the boxes' geometry. A lower loss is better.
      - This is a study from Ghanimifard's thesis on spatial language (2020).
    figures:
      descriptions:
        title: Generated descriptions
        caption: >-
          The first test photos. The target is in the solid box and the landmark in the dashed one.
      own_photos:
        title: Descriptions of your own photos
        caption: The target is in the solid box and the landmark in the dashed one.
    example: The true description of the first test pair
  claims:
    loss:
      question: How well does each model predict the description?
      measure: The loss per word
      units: test words
    loss_relation:
      question: And the words of the relation alone?
      measure: The loss per word
      units: test words
