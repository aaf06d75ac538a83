# The verdict of any finding. A study's own file may give its findings a `headline`, another for when
# a caveat has `barred` the verdict, `figures` in place of these, `details` after them, and names for
# its `checks`.
headline:
  yes: Yes.
  no: No.
  cannot tell: We cannot tell.
  real but negligible: The effect is real, but negligible.
  does not apply: The question does not apply.

figures:
  - >-
    {{ finding.measure }} is {{ finding.score | with_interval }}
    {%- if finding.p is not none %}, {{ finding.p | p_value }}{% endif %}
    {{- say("verdicts.chance", finding=finding) }}.
  - '{{ say("verdicts.baselines", finding=finding, reply="yes", opening="It beats", joint=" and ") }}'
  - >-
    {{ say("verdicts.baselines", finding=finding, reply="no", joint=" or ",
    opening="It does not beat") }}
  - >-
    {{ say("verdicts.baselines", finding=finding, reply="cannot tell", joint=" or ",
    opening="We cannot tell whether it beats") }}
  - '{{ say("verdicts.baselines", finding=finding, reply=none, opening="Compare", joint=" and ") }}'
  - >-
    {% if finding.ceiling is not none %}The noise ceiling of {{ finding.measure }} is
    {{ finding.ceiling | printed }}.{% endif %}

chance: >-
  {% if finding.chance is not none %}, where {{ finding.chance_name }} gives
  {{ finding.chance | short(3) }}{% endif %}

baselines: >-
  {% for baseline in finding.baselines if finding.beats(baseline) == reply %}
  {{- opening ~ " " if loop.first else joint if loop.last else ", " }}{{ baseline.name }}
  ({{ baseline.score.value | printed }}
  {%- if reply %}; lead {{ baseline.lead | with_interval("+") }}{% endif %})
  {{- "." if loop.last }}{% endfor %}

unscored: Nothing could be scored.

# The reason for a verdict that a check decides.
check: >-
  {% if rival %}The lead over {{ rival }}
  {%- elif check.id == "chance" %}{{ finding.measure }}
  {%- else %}The check “{{ check.id }}”{% endif %}
rules_out: >-
  {% if check.estimate.high is none %}{{ name }} gives a no.
  {% else %}{{ name }} is {{ check.estimate | with_interval }}, which rules out
  {{ (check.level + finding.margin) | short(3) }} or more.{% endif %}
leaves_open: >-
  {% if check.estimate.low is none %}{{ name }} is undecided, with no interval to show.
  {% else %}{{ name }} is {{ check.estimate | with_interval }}. A yes needs the whole interval above
  {{ check.level | short(3) }}, and a no needs it below
  {{ (check.level + finding.margin) | short(3) }}.{% endif %}
# The same two, where the score itself follows.
of_the_score:
  rules_out: The interval of {{ name }} rules out {{ (check.level + finding.margin) | short(3) }} or more.
  leaves_open: >-
    A yes needs the whole interval of {{ name }} above {{ check.level | short(3) }}, and a no needs it
    below {{ (check.level + finding.margin) | short(3) }}.

# Caveats that any study's finding can have.
false_discovery: >-
  By itself this would be a yes, but not after the correction for asking about {{ properties }}
  properties.
on_the_data: "{{ note }}"
mean_of_levels: This is the mean over {{ levels }} levels, each scored across the concepts.
