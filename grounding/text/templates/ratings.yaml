# The ratings study: does a model express a property when it is asked?
page:
  title: Do a language model's ratings follow people's?
  introduction:
    - >-
      A language model is asked to rate each concept, as people were. Its rating is the mean of the
      scale's answers, weighted by how likely it finds each.
    - >-
      A property counts as expressed if these ratings rise with people's, and still do once whatever
      the spelling of the names predicts has been taken out.
  figures:
    ratings:
      title: The model's ratings against people's
      caption: >-
        Each dot is a concept or a pair. Those that are named are the worst misses: their ranks
        among the two sets of ratings are farthest apart.
  example: What the model is asked about the first concept

cheaper: spelling{{ " and the controls" if has_controls }}
expressed:
  headline: >-
    {% if finding.reply == "yes" and finding.paired_score %}Yes, in a choice between two words.
    {% elif replies.get("partial") == "no" %}No: its ratings follow people's no further than
    {{ finding.baselines[0].name }} would.
    {% elif replies.get("partial") == "cannot tell" %}We cannot tell whether it knows more than
    {{ finding.baselines[0].name }}.
    {% endif %}
  details:
    - >-
      {% if "partial" in estimates %}With {{ finding.baselines[0].name }} partialled out, ρ is
      {{ estimates.partial | with_interval }}.{% endif %}
    - >-
      {% if by_prompt %}Single prompts give {{ by_prompt | min | printed }} to
      {{ by_prompt | max | printed }}.{% endif %}
  checks:
    partial: The partial ρ

# Caveats.
off_scale: >-
  The scale's answers get a probability of only {{ on_scale | short(2) }}, so the model is not
  answering the question. Give it examples, or reword it.
few_rated: Fewer than {{ needed }} {{ finding.units }} got a rating.
reversed: The ratings run against people's. Check that the scale goes from low to high as theirs.
flat: Its ratings never vary.
leakage: >-
  Up to {{ leakage | printed }} of the partial ρ may be left over from
  {{ finding.baselines[0].name }}, from which {{ explained | percent }} of the ratings' variance can
  be predicted.
small_table: So small a table cannot rule spelling out.
other_wording: >-
  {{ "On the numbered scale" if is_numbered else "Between two words" }},
  {% if score %}ρ is {{ score | with_interval }}.
  {% else %}it gives no answer: the scale gets {{ on_scale | short(2) }}.{% endif %}
other_wording_open: A no needs both wordings, and the other leaves an effect open.
holds_for: >-
  This no holds for {{ wordings | map("quoted") | listed }}
  {{- ", after one draw of examples" if is_one_draw }}. Other wordings may do better.
mean_of_axes: These are means over {{ axes }} axes.
an_axis_is_open: Not every axis gives a no.

notes:
  question: >-
    The question{{ " for " ~ axis if axis }} is {{ (instruction ~ " " ~ text) | trim | quoted }}
  predictions: predictions.csv has {{ rated | thousands }} of {{ names | thousands }} ratings.
  unscored: These names have no values from people, so their ratings get no score.
  unscored_off_scale: >-
    The model does not answer {{ question | quoted }} on its scale, so do not use those ratings.
    Reword it, or give a domain to take examples from.
  unanswered: >-
    Left out of {{ axis }}, with no answer on the scale:
    {{ names | map("literal") | list | first_few(most=5) }}.
  two_answers: scale allows only its two answers. For a range, list every step.
  empty_cells: >-
    Not rated, for an empty cell under {{ columns | join(" or ") }}:
    {{ names | map("literal") | list | first_few(most=5) }}.
  few_examples: A prompt shows {{ shown }} examples, which is a third of the table.
  shared_names: >-
    Many pairs share a name with an example, whose value says something of theirs. examples=0 leaves
    the model to itself.
