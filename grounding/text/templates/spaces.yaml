# Notes on a concept space.

penalty: >-
  An answer that is no label counts as a distance of
  {{ distance | short }}{% if unit %} {{ unit }}{% endif %}.
several_labels: >-
  A grid can have several true labels, so a perfect observer's Top-1 is {{ ceiling | fixed(2) }}.
  any_valid accepts each of them.

# A table's geometry
flat_map: >-
  Latitude and longitude are taken as a flat map, on which 179° and −179° are far apart. Set
  domain.geometry=sphere for great circles in km.
unnamed_axes: >-
  No headings name the axes, so check their order: {{ name | literal }} is read at latitude
  {{ latitude | short }} and longitude {{ longitude | short }}.
narrow_arc: >-
  The points span less than half of a turn of {{ period | short }}. If they are not degrees, set
  domain.period, such as 24 for hours.

# Outliers, heavy tails and the transforms that mend them
outlier:
  - >-
    The value {{ value | short(15) }}, of
    {{ name | literal }}{% if others %} and {{ others | thousands }} more{% endif %}, holds
    {{ share | percent }} of the variance of {{ say("spaces.subject", noun=noun, axis=axis) }}, so
    it would decide a fit.
  - >-
    {% if transforms %}If it marks a gap, set domain.missing=[{{ value | short(15) }}]. If it is
    real, set domain.transform={{ transforms | join(" or ") }}.{% endif %}
heavy_tail:
  - >-
    {{ count | thousands }} of the {{ total | thousands }} values hold {{ share | percent }} of the
    variance of {{ say("spaces.subject", noun=noun, axis=axis) }}, so this heavy tail would decide a
    fit. The farthest is {{ value | short }}, of {{ name | literal }}.
  - >-
    {% if transforms %}Set domain.transform={{ transforms | join(" or ") }}, or domain.missing if
    such values mark gaps.{% endif %}
subject: "{% if axis %}the {{ noun }} {{ axis | literal }}{% else %}the pairs' values{% endif %}"
more_lopsided_axes: "A few rows would also decide a fit of: {{ axes | join(', ') }}."
transforms:
  log: their logarithms to base 10
  rank: their ranks, from 1 for the lowest
transformed: The values are replaced by {{ say("spaces.transforms." ~ transform) }}.
no_ceiling_for_ranks: The errors of ranks are not known, so there is no noise ceiling.

# Several rows for one item
averaged:
  - >-
    The {{ rows | thousands }} {% if raters %}answers of {{ raters | counted("rater") }}{% else %}rows
    {%- endif %} count as {{ items | thousands }} items, each with the mean of its own.
  - "{% if differing %}Those rows differ under {{ differing | first_few }}.{% endif %}"
  - >-
    {% if has_ceiling %}Split halves of the raters give the noise ceiling.{% elif not raters %}If a
    column says who gave each, domain.rater gives a noise ceiling.{% endif %}
absent_levels: >-
  Left out of the mean over levels, since the sample has no case of them: {{ levels | first_few }}.

# Values for pairs
kind_of_values: The values are taken as {{ kind }}, since {{ reason }}; domain.values decides.
evidence:
  heading: their heading is {{ heading | literal }}
  highest_diagonal: the diagonal holds the highest
  triangle_inequality: the diagonal is zero and a detour is seldom shorter
transformed_pairs: >-
  The pairs' values are replaced by {{ say("spaces.transforms." ~ transform) }}, and a
  dissimilarity is measured from that of the closest pair.
from_similarities: >-
  A dissimilarity is {{ highest | short }}, the highest value, minus the similarity.
negative_distances: >-
  Some distances are below 0, as cross-validated ones can be. For the points, {{ added | short }} is
  added to all.
unrated_pairs: "{{ missing | thousands }} of the {{ total | thousands }} pairs have no value."
repeated_pairs: A pair with several values takes their mean. Set domain.rater for a ceiling.
triangle_of_zeros: One triangle holds only zeros, and is taken as empty.
unequal_orders: >-
  The two orders of a pair differ by up to {{ gap | short(3) }}, and their mean is used.
reliability: The split-half reliability of the raters' means is {{ reliability | fixed(2) }}.

# The points that are fitted to them
scaling:
  - >-
    The points come from multidimensional scaling in {{ dimensions | counted("dimension") }}. Its
    stress is {{ stress | fixed(3) }}, where 0 is a perfect fit, and their distances follow the
    file's with Spearman's ρ = {{ agreement | fixed(2) }}.
  - "{% if is_poor %}That is a poor fit: raise domain.dimensions.{% endif %}"
unjoined_sets: >-
  The rated pairs do not fix the scaled points: the names fall into {{ sets | thousands }} sets that
  no pair joins.
loose_names: >-
  The rated pairs do not fix the scaled points: {{ loose | thousands }} of the
  {{ total | thousands }} names are in fewer than {{ needed }} pairs.
poor_prediction: >-
  The rated pairs do not fix the scaled points: these predict held-out pairs with Spearman's ρ =
  {{ agreement | fixed(2) }}, where {{ needed }} is needed.

# Published spaces. `credit` is the data set's entry in credits.yaml.
norms: >-
  The data is {{ count | thousands }} {{ credit.things }}, {{ senses | thousands }} of them with a
  sense in brackets, as the {{ credit.judges }} of {{ credit.name }} {{ credit.paper | citep }}
  judged them ({{ scales | join(", ") }}). The file is a third party's copy, which states no
  licence. The article is {{ credit.licence }}.
objects: >-
  The data is {{ count | thousands }} {{ credit.things }} of {{ credit.source }}, as the
  {{ credit.judges }} of {{ credit.name }} judged them ({{ scales | join(", ") }}). It is
  {{ credit.licence }}. A word for several objects carries its sense.
unmatched_objects: "Left out, since the two files disagree on them: {{ names | first_few }}."
withdrawn: The authors have withdrawn {{ scales | listed }}, so publish no result on it.
object_colours: >-
  The data is {{ count | thousands }} objects, as the {{ credit.judges }} of {{ credit.name }}
  {{ credit.paper | citep }} judged how often each is {{ colours | join(", ") }}. A rater's answers
  for an object are scaled to shares that sum to 1. It is under {{ credit.licence }}.
size_rules_distances: Size has a far wider range than the other scales, so it rules distances.
sensorimotor: >-
  The data is {{ count | thousands }} {{ credit.things }}, as the {{ credit.judges }} of
  {{ credit.name }} {{ credit.paper | citep }} judged them ({{ scales | join(", ") }}). They are
  {{ credit.source }}'s selection, under {{ credit.licence }}, which gives no SD and so no noise
  ceiling.
places: >-
  The data is {{ count | thousands }} of {{ total | thousands }} places.
  {% if commas %}{{ commas | thousands }} of their names hold{% else %}No name holds{% endif %} a comma,
  which often comes before the place's region.
places_credit: >-
  The places are those of {{ credit.paper | citet }}, who took them from {{ credit.source }}. Treat
  them as {{ credit.licence }}.
places_groups: >-
  A place's group is its country as {{ credit.source }} gives it, so England and the United Kingdom
  are two groups.
