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
on_synthetic_data: "On synthetic data: {{ verdict }}"
range: >-
  {{ high.measure }} ranges from {{ low.score | with_interval }} for {{ low.label }} to
  {{ high.score | with_interval }} for {{ high.label }}{{ say("verdicts.chance", finding=high) }}.
by_luck: Each is judged by its own interval, so one among many may pass by luck.

scorecard:
  correction: >-
    Within each model and question, a yes must also hold at a false discovery rate of 5% over the
    properties (Benjamini-Hochberg). A run's own verdict is before that correction.
  verbs: {encoded: encode, expressed: express, used: use}
  counts:
    - >-
      {{ "The %d models are" % (models | length) if models[1:] else models[0] ~ " is" }} shown
      {% for claim in claims %}{{ " and " if loop.last and not loop.first else ", " if not loop.first }}to
      {{ say("report.scorecard.verbs." ~ claim.question) }} {{ claim.yeses | min }}
      {{- " to " ~ claim.yeses | max if claim.yeses | unique | list | length > 1 }} of
      {{ "up to " if claim.asked | unique | list | length > 1 }}
      {{- claim.asked | max | counted("property", "properties") if loop.first else claim.asked | max }}
      {{- " (" ~ claim.models | counted("model") ~ " asked)" if claim.models < models | length }}
      {%- endfor %}.
    - >-
      {% if undecided %}Of {{ total }} verdicts,
      {{ say("report.scorecard.are", count=undecided, reply="cannot tell") }}.{% endif %}
  others: >-
    Of {{ total | counted("other verdict" if are_further else "verdict") }}, {{ counts | listed }}.
  are: "{{ count }} {{ 'is' if count == 1 else 'are' }} “{{ reply }}”"
  synthetic: "{{ 'The' if is_all else 'Some' }} data is synthetic."
  no_verdict: These runs give scores, and no verdict.
  measures: "{{ question | capitalize }}: {{ measures | join(' or ') }}, on {{ sizes }}."

comparisons:
  method: >-
    A difference is the first's score minus the second's, on the same concepts. Brackets hold 95%
    intervals. q is the two-sided p-value, adjusted for false discoveries (Benjamini-Hochberg) over
    the properties of each pair of models and question, over the pairs for a mean of all, or over
    the pairs of families within each model and question.
  limits: >-
    Families are compared only on the concepts that they share, if there are {{ fewest }} or more.
    Their raters, questions, noise and range on those concepts still differ. Models that were scored
    on different concepts, or by different methods, are not compared.
  best: >-
    For “{{ question }}”, {{ best ~ " scores" if best else "no model is shown to score" }} highest
    {%- if is_partial %} on the {{ properties | counted("property", "properties") }} on which
    {{ models }} models can be compared{% endif %}.
