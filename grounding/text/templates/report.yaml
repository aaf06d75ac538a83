# The words around findings in tables, on the scorecard and on the page.
rule: >-
  Brackets hold 95% intervals. A yes needs the whole interval above chance, or above 0 for a lead over
  a baseline. A no needs it all below that plus the margin of
  {{ margins | map("short") | unique | join(" or ") }}.
other_checks: A verdict also rests on other checks, which can give a no. Its sentences have them.
scores_caption: Rows are models, and each group of columns is a baseline.
other_concepts: >-
  These models were scored on different concepts or by different methods, so they cannot be ranked.
unjudged: What is {{ metric }}?
study_title: What did the study {{ study }} find?
work: "{{ computed | thousands }} computed, {{ cached | thousands }} from the cache."

# One question about several models, on the page.
tally: >-
  {% for reply, words in {"yes": "Yes", "real but negligible": "Real but negligible", "no": "No",
  "cannot tell": "We cannot tell", "does not apply": "It does not apply"}.items()
  if reply in models %}{{ words }} for
  {% if models[reply] | length == total %}{{ "both" if total == 2 else "all " ~ total }}
  {%- elif models[reply] | length <= 3 %}{{ models[reply] | listed }}
  {%- else %}{{ models[reply] | length }} of {{ total }}{% endif %}. {% endfor %}
size: >-
  {{ size.measure }} is {{ size.score | with_interval }}, but the verdict rests on {{ measure }}.
other_score: "{{ finding.measure }} is {{ finding.score | with_interval }}."
on_synthetic_data: "On synthetic data: {{ verdict }}"
range: >-
  {{ high.measure }} ranges from {{ low.score | with_interval }} for {{ low.label }} to
  {{ high.score | with_interval }} for {{ high.label }}{{ say("verdicts.chance", finding=high) }}.
by_luck: Each is judged by its own interval, so one among many may pass by luck.

scorecard:
  correction: >-
    Within each model and question, a yes must also hold at a false discovery rate of 5% over the
    properties (Benjamini-Hochberg). A run's own verdict is before that correction.
  corrected_to_no: >-
    By itself this would be real but negligible, but not after the correction for asking about
    {{ properties }} properties.
  signs:
    beats_embeddings: beats the model's own input embeddings
    corrected: changed by the correction for many properties
    off_scale: on another measure
  measures: >-
    {{ question | capitalize }}{{ "" if is_on_scale else " (*)" }}: {{ measure }}, on {{ sizes }}.
    {% if not is_on_scale %}It is compared with no score on another measure.{% endif %}
  intervals: >-
    Brackets hold 95% intervals. A mark can rest on other figures too, such as a probe's R² and its
    lead over the baselines.
  no_intervals: The scorecard's CSV files and its figure have the 95% intervals.
  ceiling: The ceiling is the highest ρ that the noise in people's ratings allows.
  used_alone: >-
    “Used” can be a yes where “expressed” is undecided. It is about just the words and frames that
    were asked, while “expressed” must hold for other wordings too.
  reason: >-
    {{ model }} on {{ properties | first_few }}. {{ asked }} {{ grounds }}
  earlier: "{{ measure }} (earlier method)"
  not_run: No finished run asked this.
  failed: "The job failed: {{ error }}"
  blank: >-
    {{ model }}, “{{ question }}”{{ " for " ~ properties | first_few(", ", 4) if properties }}:
    {{ blank.reply }}. {{ blank.reason }}
  means: "{{ 'Mean size over %d properties' % properties if properties > 1 else 'Size' }}"
  by_family: Mean size by family
  # With few properties, each has these sentences. A result is a finding and its size.
  one_property:
    - >-
      {% if is_synthetic %}On synthetic data: {% endif %}{{ model }} on {{ name }}.
    - >-
      {% for finding, size in results %}
      {%- set how = [finding.qualifier, finding.variant] | select | join(", ") %}
      {{- finding.question | capitalize }}{{ " (%s)" % how if how }}:
      {{ [finding.reply, size and ("" if finding.size.is_on_scale else finding.size.measure ~ " ") ~ size]
      | select | join(", ") or "no score" }}. {% endfor %}
    - >-
      {% for higher, gap in gaps if higher %}{{ say("report.scorecard.gaps." ~ higher) }}: encoded minus
      expressed is {{ gap }}.{% endfor %}
  gaps:
    encoded: It says less than can be read from it
    expressed: It says more than the probe reads from it
    neither: No gap is shown between what can be read and what it says
  # One model's means. Each has a `text`, and the number of `properties` that it is over.
  sizes:
    - >-
      {% if is_synthetic %}On synthetic data: {% endif %}{{ model }}
      {%- if properties > 1 %}, as a mean over {{ properties }} properties{% endif %}:
      {% for name, mean in means.items() if name != "gap" %}
      {{- ("; " if not loop.first) ~ say("report.scorecard.claims." ~ name, is_on_scale=is_on_scale) }}
      {{ mean.text }}{{ " (over %d of the properties)" % mean.properties if mean.properties < properties }}
      {%- endfor %}.
    - >-
      {% if "gap" in means %}
      {{ say("report.scorecard.gaps." ~ (higher or "neither")) }}:
      on the same concepts, encoded minus expressed is {{ means.gap.text }}.{% endif %}
    - >-
      {% if "gap" in means and means.gap.properties > 1 %}Taken one by one, the probe is shown to
      do better than the ratings on {{ unsaid or "none" }} of {{ means.gap.properties }} properties,
      and worse on {{ unread or "none" }}.{% endif %}
    - >-
      {% if rated | length > 2 %}Its ratings are best on {{ rated[-1] }}, and worst on
      {{ rated[0] }}.{% endif %}
  claims:
    encoded: "a probe reads the true values from its states at{{ ' ρ =' if is_on_scale }}"
    expressed: "its own ratings follow the true values at{{ ' ρ =' if is_on_scale }}"
    used: the effect of the probe's direction on its ratings is
  # With many models. `low` and `high` each hold a model's name and its mean.
  range: >-
    {{ "The gap of encoded minus expressed" if name == "gap" else "The mean size of “%s”" % name }}
    {% if low[0] == high[0] %}is {{ low[1].text }} for {{ low[0] }}.
    {% else %}ranges from {{ low[1].text }} for {{ low[0] }} to {{ high[1].text }} for {{ high[0] }}
    {%- if low[1].properties != high[1].properties %}, over {{ low[1].properties }} and
    {{ high[1].properties }} properties{% endif %}.{% endif %}
  yeses: >-
    {{ model }} gets a yes on “{{ question }}” for
    {{ "all %d properties" % total if names | length == total > 1 else names | first_few }}.
  verdicts:
    - >-
      Of {{ total | counted("verdict") }},
      {% for reply, count in replies %}{{ "" if loop.first else " and " if loop.last else ", " }}
      {{- count }} {{ "is" if count == 1 else "are" }} “{{ reply }}”{% endfor %}.
    - '{{ yeses | join(" ") }}'
    - '{% if others %}Not a plain yes: {{ others | join("; ") }}.{% endif %}'
    - >-
      {% if changed %}The correction for many properties changed {{ changed | length }}:
      {{ changed | first_few("; ") }}.{% endif %}

references:
  label: "{{ model }} (published)"
  note: >-
    Published figures come with this package, from the same method on the same sample. They were not
    run here, and take no part in paired tests or corrections.

# The scorecard's figure.
figure:
  title: Each property's size, by model and question
  caption: >-
    The band joins what can be read from a model to what it says. Its colour shows the paired test
    of that gap. A question that does not apply has no mark.
  axis: Size, on the scale of a correlation. Bars are 95% intervals.
  published: "Published: {{ question }}"
  encoded: "encoded: the probe's held-out ρ"
  expressed: "expressed: the ratings' ρ"
  used: "used: the probe direction's effect, in SDs"
  beats_embeddings: encoded, and beats the input embeddings
  no_yes: "hollow: the verdict is not a plain yes"
  corrected: "half: changed by the correction"
  off_scale: Scores on another measure are left to the tables.
  gap: gap of encoded and expressed, q < 0.05
  no_gap: gap not shown to be real

# The page's first screen.
page:
  title: >-
    {{ models | listed if models | length <= 3 else models | length ~ " models" }}
    {%- if subjects %}, tested on
    {{ subjects | listed if subjects | length <= 3 else subjects[:2] | join(", ") ~ " and " ~ (subjects | length - 2) ~ " other subjects" }}
    {%- endif %}
  properties: "{{ count }} properties"
  asked: >-
    {{ models | listed }} {{ "was" if models | length == 1 else "were" }} tested on
    {% if properties | length <= 4 %}{{ properties | listed }}
    {%- else %}{{ properties | length }} measured properties ({{ families | join(", ") }}){% endif %}.
  questions:
    encoded: Can a linear probe read the property from the model's hidden states, for new concepts?
    expressed: Do the model's own ratings follow the true values when it is asked?
    used: Do those ratings move when its states are moved along the probe's direction?
  scale: >-
    Sizes are on the scale of a correlation, where 0 is nothing and 1 is perfect. Brackets hold 95%
    intervals.
  gap: >-
    The gap is encoded minus expressed on the concepts that both scored, so it can differ from the
    difference of the two cells. It is bold where its paired test shows it (q < 0.05).
  truth: "People's value{{ ' for ' ~ axis if axis }}"
  rating: >-
    {{ model }}'s rating{{ " for " ~ axis if axis }}
    {{- ", as a difference of log-probabilities" if is_contrast }}
  no_verdict: These runs give scores, and no verdict.

comparisons:
  method: >-
    A difference is the first's score minus the second's, on the same concepts. Brackets hold 95%
    intervals. q is the two-sided p-value, adjusted for false discoveries (Benjamini-Hochberg) over
    the properties of each pair of models and question, over the pairs for a mean of all, or over
    the pairs of families within each model and question.
  gap: >-
    The gap is encoded minus expressed, on the concepts that both scored. Its q is adjusted over
    each model's properties. The probe is fitted to the true values, and the ratings are not.
  limits: >-
    Families are compared only on the concepts that they share, if there are {{ fewest }} or more.
    Their raters, questions, noise and range on those concepts still differ. Models that were scored
    on different concepts, or by different methods, are not compared.
  best: >-
    For “{{ question }}”, {{ best ~ " scores" if best else "no model is shown to score" }} highest
    {%- if is_partial %} on the {{ properties | counted("property", "properties") }} on which
    {{ models }} models can be compared{% endif %}.
