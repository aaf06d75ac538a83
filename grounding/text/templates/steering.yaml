# The steering study: does a model use the direction that a probe finds?
page:
  title: Is it used? Moving the states along a probe's direction
  introduction:
    - >-
      A language model rates a concept, while its state for the concept's name is moved along the
      direction of a probe that was fitted to other concepts. The effect is the shift in the rating,
      in standard deviations of the ratings, for one standard deviation of the property.
    - >-
      A property counts as used if the ratings move along that direction, and by more than along
      directions that were fitted to shuffled values. The effect comes from the rating's gradient,
      and real edits confirm it.
  figures:
    layers:
      title: The effect by layer, and on the other properties
      caption: >-
        The layer was chosen on other concepts. The probe's direction must lie above the band of
        directions fitted to shuffled values. In the square, a row's direction is added at its own
        layer, while the column's property is rated.
    doses:
      title: Real edits by dose
      caption: A level line means a shift in step with the dose, as the gradient assumes.
    axes:
      title: Axes against axes
      caption: A row's pattern is added at its own layer, in the question about each column's axis.
  example: The question, in which only the last name's state is moved
  effect: The effect of the probe's direction on that rating

rule: >-
  Brackets hold 95% intervals. A yes needs the probe's direction above 0 and above its shuffles. A no
  needs it below {{ margin }} at every layer tried.

used:
  headline: >-
    {% set tried = ("layers " if layers[1:] else "layer ") ~ layers | listed %}
    {% if finding.reply == "yes" %}Yes, the ratings move along the direction that the probe finds.
    {% elif finding.reply == "no" and pattern.low is not none and pattern.low > finding.margin %}No.
    The answers draw on these states, but not along the probe's direction at {{ tried }}.
    {% elif finding.reply == "no" %}No, the probe's direction moves these ratings by less than
    {{ finding.margin | short }} at {{ tried }}.
    {% endif %}
  bars: The bar of shuffled directions is their 95% band, widened for the layers tried.
  figures:
    - >-
      At layer {{ layer }}, the probe's direction has an effect of
      {{ finding.score | with_interval }} on {{ finding.score.n | counted("concept") }}, where
      shuffled directions seldom pass {{ finding.baselines[0].score.high | printed }}.
    - >-
      Real edits of {{ edited.n }} of them give {{ edited | with_interval }}, and the gradient
      {{ predicted | printed }}.
    - "{{ backwards | percent }} of the concepts move backwards."
    - The pattern's effect is {{ pattern | with_interval }}.
    - "{% if controls %}Both directions hold {{ controls | listed }} fixed, as measured here.{% endif %}"

# Caveats.
off_scale: >-
  The scale's answers get only {{ on_scale | short(2) }} of the model's probability, so there is no
  rating to move. Try another question or scale.
not_expressed: >-
  Steering needs ratings that follow the property, and these are not shown to. Their ρ is
  {{ spearman | with_interval }} on this run's {{ spearman.n | counted("concept") }}, with the wording
  held fixed. “Expressed” also allows for other wordings.
from_edits: Real edits did not confirm the gradient, so the effects all come from real edits.
with_examples: >-
  The ratings followed examples, so the model may use the direction to match those, and not to answer
  the question.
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
  An effect of {{ finding.margin | short }} is not ruled out at layer
  {{ open | listed("or") }}.
correlate: The model may still be using a correlate that no control names.

notes:
  lacking: Left out {{ rows | thousands }} rows, which lack what the question names.
  roles: >-
    Of {{ all | counted("concept") }}, the directions rest on {{ training | counted("concept") }},
    the choice of layer on {{ choosing | counted("concept") }}, the effects on
    {{ tested | counted("concept") }}, and the unedited ratings on
    {{ rated | counted("concept") }}.
