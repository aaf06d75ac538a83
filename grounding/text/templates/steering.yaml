# The steering study: does a model use the direction that a probe finds?
page:
  title: Does a language model use the direction that a probe finds?
  introduction:
    - >-
      A language model is asked to rate a concept, while its state for the concept's name is moved
      along a direction that was found from other concepts. The effect is the shift in the rating,
      as a share of the difference that it shows between concepts so far apart.
    - >-
      A property counts as used if the ratings move both along the pattern and along the probe's
      direction, and by more than along directions that were fitted to shuffled values.
  figures:
    layers:
      title: The effect by layer
      caption: >-
        The layer was chosen on other concepts. A direction must lie above its band, which holds
        directions fitted to shuffled values.
    doses:
      title: The effect by dose
      caption: >-
        A level line means a shift in step with the dose. A direction must lie above its band, which
        holds directions fitted to shuffled values.
    axes:
      title: Axes against axes
      caption: A row's pattern is added at its own layer, in the question about each column's axis.
  example: The question, in which only the last name's state is moved

rule: >-
  Brackets hold 95% intervals. A yes needs both directions' effects above {{ least }} and above their
  shuffles. A no needs one of them below {{ least }} at every layer tried.
directions:
  pattern: the pattern
  probe: the probe's direction

used:
  headline: >-
    {% set tried = ("layers " if layers[1:] else "layer ") ~ layers | listed %}
    {% set pattern_moves = replies.pattern == "yes" and replies.get("shuffles") == "yes" %}
    {% if finding.reply == "yes" %}Yes, the ratings move along the direction that the probe finds.
    {% elif pattern_moves and finding.reply == "no" %}No. The answers draw on these states, but not
    along the probe's direction at {{ tried }}.
    {% elif pattern_moves %}We cannot tell. The answers draw on these states, but perhaps not along
    the probe's direction.
    {% elif finding.reply == "no" %}No,
    {{ "the probe's direction" if finding.reason.id in ("probe", "probe_shuffles") else "the pattern" }}
    raises this question's ratings by less than {{ finding.margin | short }} at {{ tried }}.
    {% endif %}
  details:
    - >-
      These figures are the pattern's, at layer {{ layer }}. The probe's direction gives
      {{ estimates.probe | with_interval }}, {{ probe_p | p_value }}, where shuffled ones give
      {{ probe_random | printed }}. Each p tests an effect against its shuffles, not against 0.
    - "{% if controls %}Both directions hold {{ controls | listed }} fixed, as measured here.{% endif %}"
  checks:
    pattern: The pattern's effect
    probe: The effect of the probe's direction
    probe_shuffles: The lead of the probe's direction over shuffled ones

# Caveats.
off_scale: >-
  The scale's answers get only {{ on_scale | short(2) }} of the model's probability, so there is no
  rating to move. Try another question or scale.
not_expressed: >-
  Unedited, the ratings are not shown to rise with the truth, so there is nothing to move: ρ is
  {{ spearman | with_interval }}, and the slope is {{ slope | with_interval }}. Another question, or
  more prompts, may do better.
damage: >-
  The edit leaves only {{ kept | percent }} of the probability that the scale had, so it damages the
  answers. Try a lower dose.
large_dose: >-
  Ratings may stop following so large an edit, so a no needs a dose of {{ most }} or less.
name_opens_input: >-
  The name opens the input, and a model may treat its first token unlike any other. Put words before
  {name}.
name_twice: The question holds the name twice, and the model may read the unedited one.
open_layers: >-
  {% set open = [] %}
  {% for layer, high in highs if high is none or high >= finding.margin %}
  {{- open.append(layer) or "" }}{% endfor %}
  For {{ say("steering.directions." ~ direction) }}, an effect of {{ finding.margin | short }} is not
  ruled out at layer {{ open | listed("or") }}.
correlate: The model may still be using a correlate that no control names.

notes:
  lacking: Left out {{ rows | thousands }} rows, which lack what the question names.
  roles: >-
    Of {{ all | counted("concept") }}, the directions rest on {{ training | counted("concept") }},
    the choice of layer on {{ choosing | counted("concept") }}, the effects on
    {{ tested | counted("concept") }}, and the unedited ratings and their slope on
    {{ rated | counted("concept") }}.
