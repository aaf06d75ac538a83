# The geometry study: is a space encoded in a model's hidden states?
page:
  title: Is it encoded? Probing the hidden states
  introduction:
    - >-
      A language model reads the name of each concept in a short sentence, and is never shown its
      coordinates. Its hidden states are the vectors that it computes for that name. A probe, which
      is a linear map fitted on some concepts, must then place the others from their states.
    - >-
      Much of such a score has a cheaper source, such as the spelling of the names. So a space
      counts as encoded only if the model beats a probe of spelling that is fitted on the same
      names, and the same network with untrained weights.
  figures:
    layers:
      title: Scores by layer
      caption: Layer 0 is the input. The band is the interval of the score that is reported.
    space:
      title: The space that the states give back
      caption: >-
        Each dot is a concept. On a map it has the same colour at its true place and at the place
        that its states give it. With a panel for each axis, the line is a perfect fit.
  example: What the model reads for the first concept

encoded:
  headline: >-
    {% set subject = "This axis" if finding.axis else "The space" %}
    {% if replies.chance == "no" %}{{ subject }} was not found in the states.
    {% elif replies.chance == "cannot tell" %}We cannot tell whether {{ subject | lower }} is in the
    states.
    {% elif finding.reply != "cannot tell" and finding.reason.id | default == "chance" %}
    {{- subject }} is in the states, but too faintly to matter.
    {% elif finding.reply == "no" %}{{ subject }} is in the states, but
    {{ say("geometry.explained_by." ~ finding.reason.id) }}.
    {% elif finding.reply == "cannot tell" %}{{ subject }} is in the states, but
    {{ say("geometry.perhaps_explained_by." ~ finding.reason.id) }} may explain that.
    {% else %}{{ subject }} is encoded: the states beat
    {{ "a probe of spelling fitted on" if "added" in replies else "the spelling of" }} the same names
    {{- " and add to the controls" if "added" in replies and controls }}
    {{- " and the controls" if "controls" in replies and "added" not in replies }}
    {{- say("geometry.on_embeddings." ~ replies.embeddings) if "embeddings" in replies }}.
    {% endif %}
  barred: We cannot tell whether {{ "this axis" if finding.axis else "the space" }} is encoded.
  details: >-
    {% if "added" in replies %}Beyond the probe of spelling
    {%- if controls %} and the controls ({{ controls | listed }}, as measured here){% endif %}, the
    states add an R² of {{ estimates.added | with_interval }}.{% endif %}
  checks:
    added: The R² that the states add
explained_by:
  spelling: no better than in spelling
  untrained: no better than in untrained weights
  controls: no better than in the controls
  added: that adds nothing to spelling and the controls
perhaps_explained_by:
  spelling: spelling
  untrained: untrained weights
  controls: the controls
  added: spelling and the controls
on_embeddings:
  yes: ". They also beat the input embeddings"
  no: ". They do no better than the input embeddings"
  cannot tell: ". They may do no better than the input embeddings"

transfer:
  question: Does the probe transfer?
  setting: from {{ home | listed }} to {{ group }}
  headline: "Transfer {{ finding.setting }}: {{ finding.reply }}."
  barred: "Transfer {{ finding.setting }}: cannot tell."
within:
  question: Do the states follow the differences within a word?
  headline: "Differences within a word: {{ finding.reply }}."
  barred: "Differences within a word: cannot tell."
at_home: "{% if home %}in {{ home | listed }}{% endif %}"

# Caveats.
few_concepts:
  - >-
    The run has {{ n | thousands }} {{ units }}
    {%- if effective < 0.8 * n or effective < needed <= n %}, which count as
    {{ effective | round | int | thousands }} because a few of them hold much of the variance
    {%- endif %}, so it could miss {{ "an R²" if is_r2 else "a correlation" }} of
    {{ hides | short(2) }}.
  - >-
    {% if effective < needed %}Ruling out one of {{ usual_margin | short }} takes at least
    {{ needed | thousands }}, and often several times as many.{% endif %}
probe_could_miss:
  - This rests on the probe, which may have missed the space.
  - "{{ say(code, finding=finding, hides=own_hides, **figures) }}"
another_measure: "Another measure is above chance, so the states hold something: {{ measure }}."
adds_to_spelling: The states still add to the probe of spelling.
rests_on_synonyms: >-
  The score rests on {{ names | thousands }} names whose states nearly coincide with another name's,
  as those of synonyms and translations do. With such names counted as one concept, it is
  {{ score | with_interval }}. Set domain.concept to a column that says which rows are one concept.
raised_by_synonyms: >-
  The states of {{ names | thousands }} names nearly coincide with another name's. With such names
  counted as one concept the yes stands, but the score is {{ score | with_interval }}. If they are
  synonyms or translations, name their column with domain.concept.
senses_read_alike: >-
  For {{ words | thousands }} words, the probe gives every row the same value. A causal model cannot
  see what follows the name, so put what tells the rows apart before it.
an_axis_is_encoded: >-
  Taken alone, {{ axes | listed }} {{ "each get" if axes[1:] else "gets" }} a yes
  {{- " " ~ finding.setting if finding.setting }}.
no_untrained: Untrained weights were left out, so the architecture alone may explain this.
without_untrained: no untrained baseline

notes:
  sample: This is a seeded sample of {{ limit | thousands }} of the {{ total | thousands }} {{ noun }}.
  few_senses: >-
    Only {{ words }} words lie at several points, and testing the differences within words needs
    {{ needed }}.
  predictions: >-
    predictions.csv places {{ names | thousands }} names. Its intervals held 95% of the held-out
    concepts, and hold for new names that are like those.
  unread: >-
    The model cannot read {{ names | length | thousands }} of them:
    {{ names | map("literal") | list | first_few(most=5) }}.
  inflections: >-
    The forms of one word are held out together, so these {{ names | thousands }} names count as
    {{ words | thousands }} concepts.
  no_probe: >-
    These {{ concepts }} concepts are too few for a probe, which needs {{ needed }} that can be told
    apart. The verdict rests on the similarity of distances.
  held_out: >-
    No test concept shares a {{ "word" if hold_out == "words" else "group" }} with a training
    concept, which leaves a probe {{ training | round | int | thousands }} of the
    {{ concepts | thousands }} to train on. Its intervals are over {{ units | thousands }}
    {{ "groups" if hold_out == "groups" else "sets of names that share a word" }}, and not over
    concepts. Only the probe holds anything out.
  no_new_groups: >-
    Whole groups cannot be held out, since too little would be left to train on. To fit on some
    groups and test on the others, set train_on.
  sampled_pairs: >-
    Similarity, neighbours and the permutation tests use a seeded sample of
    {{ sample | thousands }} of the {{ concepts | thousands }} concepts.
  sparse_pairs: >-
    The verdict rests on the {{ pairs | thousands }} rated pairs among these names. They are too few
    to tell each concept's nearest neighbours.
  few_neighbours: >-
    With so few concepts, each one's {{ compared }} nearest are compared, and not {{ wanted }}.
  axes_compared: >-
    Holm's method corrects the p-values for all the pairs. The intervals are not corrected.
