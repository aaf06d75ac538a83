# The ratings study: does a model express a property when it is asked?
page:
  title: Is it expressed? The model's ratings against people's
  introduction:
    - >-
      A language model reads a neutral sentence about each concept, such as “I think that X is
      very”. Its rating is how much likelier it finds the words for a property's high end than those
      for its low end. A chat model is asked to answer on a numbered scale, as people were.
    - >-
      A property counts as expressed if these ratings rise with people's, and the question matters.
      So the words must belong to their ends, and a prompt with examples must do better than the
      same prompt with the property unnamed.
  figures:
    ratings:
      title: The model's ratings against people's
      caption: >-
        Each dot is a concept or a pair. Those that are named are the worst misses: their ranks
        among the two sets of ratings are farthest apart.
    questions:
      title: Each question against each property
      caption: >-
        A row is the model's ratings under one question, and a column is people's values. The
        diagonal has the scores. A star marks a property that a row is shown to follow more than its
        own.
  example: What the model is asked about the first concept

expressed:
  headline: >-
    {% if replies.get("partial") == "no" %}No: its ratings follow people's no further than the
    controls would.
    {% elif finding.reason.id | default == "partial" %}We cannot tell whether it knows more than the
    controls.
    {% endif %}
  details:
    - >-
      {% if "partial" in estimates %}With the controls partialled out, ρ is
      {{ estimates.partial | with_interval }}.{% endif %}
    - >-
      {% if by_draw %}Single {{ "frames" if has_frames else "prompts" }} give
      {{ by_draw | min | printed }} to {{ by_draw | max | printed }}.{% endif %}
  checks:
    partial: The partial ρ
    ends: The lead of the high end's words over the low end's

# Caveats.
off_scale: >-
  The scale's answers get a probability of only {{ on_scale | short(2) }}, so the model is not
  answering the question. Give it examples, or reword it.
few_rated: Fewer than {{ needed }} {{ finding.units }} got a rating.
reversed: The ratings run against people's. Check that the low and high ends are theirs.
flat: Its ratings never vary.
any_words: >-
  The words at each end differ too much among themselves to show that it matters at which end they
  stand. More words, or closer synonyms, would decide.
wide_by_wording: >-
  For just these words and frames, ρ is {{ as_asked | with_interval }}. The verdict's interval also
  allows for others, so more words or closer synonyms would narrow it, and more concepts hardly.
learns_from_examples: >-
  The model learns these values from the examples, and is not shown to need the question.
  {%- if line %} To ask with no examples, name the property's two ends, with your own words in place
  of these: {{ line }}{% endif %}
one_word_each: >-
  This holds for {{ high_words[0] | quoted }} against {{ low_words[0] | quoted }} alone. With several
  words at each end, the run also tests the choice of words.
holds_for_words: >-
  This no holds for {{ high_words | map("quoted") | listed }} against
  {{ low_words | map("quoted") | listed }}. Other words may do better.
holds_for_levels: This no holds for the words that the levels were asked by. Others may do better.
holds_for_question: >-
  This no holds for {{ question | quoted }}{{ ", after one draw of examples" if is_one_draw }}. Other
  wordings may do better.
follows_another: These ratings follow {{ other }} more than their own property (ρ = {{ rho | printed }}).
mean_of_axes: These are means over {{ axes }} axes.
an_axis_is_open: A no for the whole space would need a no on each of its axes.

notes:
  contrast: >-
    The rating{{ " of " ~ axis if axis }} is {{ high_words | map("quoted") | listed }} against
    {{ low_words | map("quoted") | listed }}, after {{ frames | length | counted("frame") }} such as
    {{ frames[0] | quoted }}.
  name_the_ends: >-
    To ask about {{ axis }} with no examples, name its two ends, with your own words in place of
    these: {{ line }}
  matrix: >-
    “Follows more” names a property that a question's ratings follow more than their own, in either
    direction, by a paired test with Bonferroni's correction.
  question: >-
    The question{{ " for " ~ axis if axis }} is {{ (instruction ~ " " ~ text) | trim | quoted }}
  predictions: predictions.csv has {{ rated | thousands }} of {{ names | thousands }} ratings.
  unscored: These names have no values from people, so their ratings get no score.
  unscored_off_scale: >-
    The model does not answer {{ question | quoted }} on its scale, so do not use those ratings.
    Reword it, or give a domain to take examples from.
  unanswered: >-
    Left out of {{ axis }}, with no rating:
    {{ names | map("literal") | list | first_few(most=5) }}.
  queries_off_scale: >-
    {{ count | thousands }} of {{ queries | counted("query", "queries") }}{{ " on " ~ axis if axis }}
    got no answer on the scale, and so no rating.
  queries_unsettled: >-
    For {{ count | thousands }} of {{ queries | counted("query", "queries") }}{{ " on " ~ axis if axis }},
    the server listed too few tokens to settle a rating, so those have none. Raise model.top_logprobs
    if the server allows it, or set model.logprobs=false to rate from samples.
  angle: >-
    {{ axis }} is not asked about. It is an angle, which has no low end and no high end to rate between.
  two_answers: scale allows only its two answers. For a range, list every step.
  empty_cells: >-
    Not rated, for an empty cell under {{ columns | join(" or ") }}:
    {{ names | map("literal") | list | first_few(most=5) }}.
  few_examples: A prompt shows {{ shown }} examples, which is a third of the table.
