# The mapping study of Patel and Pavlick: can a model name a place from a few examples?
page:
  title: Can a language model name a place in a space from a few examples?
  introduction:
    - >-
      A language model has learned from text alone. Here it reads a prompt of examples, each a place
      with its label, such as a colour's coordinates and its name. It must then label a new place,
      the query.
    - >-
      Its answers follow the query if they move with it, so that even wrong ones are nearer the
      truth than chance would put them. Baselines that use no language model answer the same
      queries. Controls, in which the points or the labels are moved, tell a memory of the space
      from learning it in the examples. The paper is Patel and Pavlick's (2022).
  example: One real prompt, and its first query

questions:
  pair_accuracy: Follows the query?
  top1: Gives the right label?
queries: >-
  queries
  {%- if sampled_from or are_held_out %} ({{ "sampled from " ~ sampled_from | thousands if sampled_from }}
  {{- ", " if sampled_from and are_held_out }}{{ "those with a held-out label" if are_held_out }})
  {%- endif %},
  {% if not examples %}with no examples
  {%- else %}in {{ prompts | counted("prompt") }} of {{ examples }} examples
  {{- ". The intervals hold for these examples only" if is_one_draw }}{% endif %}
examples_kept: "{{ fewest }}{{ ' to ' ~ most if most > fewest }} of {{ wanted }} examples"

follows:
  headline: >-
    {% if finding.reply == "yes" %}It follows the query.
    {% elif finding.reply == "no" %}It does not follow the query.
    {% else %}We cannot tell whether it follows the query.{% endif %}
  barred: We cannot tell whether it follows the query.
  figures: >-
    Its pair accuracy is {{ finding.score | clear_of(0.5, finding.margin) }}, where chance is 0.5
    {%- if nearest is not none %} and copying the nearest example gets {{ "%.2f" % nearest }}
    {%- endif %}.

# The questions that are asked of a model that follows the query.
further:
  follow_up: >-
    {% set is_memory = finding.reason.code | default == "mapping.memory_wins" %}
    {{ say("mapping.measured." ~ measured ~ "." ~ ("memory wins" if is_memory else finding.reply)) }} (
    {%- if "inverted" in estimates %}{{ say("mapping.measured.inverted.name") }}:
    {{ estimates.inverted | clear_of(0.5, finding.margin) }}; {% endif %}{{ finding.measure }}
    {%- if measured != "no_new_labels" %}:
    {{ finding.score | clear_of(finding.chance, finding.margin, not finding.is_void) }}{% endif %}).
measured:
  original: {name: original world}
  inverted: {name: inverted world}
  random: {name: random world}
  shuffled:
    name: shuffled labels
    yes: It draws on memory
    no: It does not draw on memory
    cannot tell: We cannot tell whether it draws on memory
  inverted_lead:
    name: inverted world − the same with shuffled labels
    yes: It learns from the examples
    no: It does not learn from the examples
    cannot tell: We cannot tell whether it learns from the examples
    memory wins: The examples do not outweigh its memory
  new_labels:
    name: answers that are no example's label
    yes: It goes beyond copying whole labels
    no: It does not go beyond copying the examples' labels
    cannot tell: We cannot tell whether it goes beyond copying the examples' labels
  no_new_labels:
    name: no prompt has two answers that are new labels
    no: It does not go beyond copying the examples' labels
    cannot tell: We cannot tell whether it goes beyond copying the examples' labels
  shared_words:
    name: original world − shared_words
    yes: It does better than going by words shared with the examples
    no: It does no better than going by words shared with the examples
    cannot tell: We cannot tell whether it does better than going by words shared with the examples
  by_words:
    name: those answers − the same, placed by their words
    yes: Words shared with the examples do not explain that
    no: But words shared with the examples explain that
    cannot tell: We cannot tell whether words shared with the examples explain that

# Caveats.
no_pairs: >-
  No prompt has two queries with different labels, so there is no pair to judge. On grids, use
  split=unseen_worlds.
few_shuffles: "That needs {{ needed }} shuffles or more: set prompts={{ needed }}."
against_the_query: Its answers move against the query. Check the axes' direction.
below_chance_inverted: It scores below chance in the inverted world, as memory would.
memory_wins: >-
  {% if finding.reason.code | default == "mapping.memory_wins" %}They may teach it a little, or
  merely make it noisier.{% endif %}
few_new_labels: Only {{ queries }} queries had a new label to give. Ask more.
another_scale: >-
  Its answers are on another scale: most lie from {{ said[0] | short }} to {{ said[1] | short }}, and
  the true values from {{ truth[0] | short }} to {{ truth[1] | short }}. Go by its correlation, or
  give the table in the model's scale.
few_distinct_points: >-
  In {{ share | percent }} of the pairs both queries lie at one point, so any model ties there.
unreadable: >-
  Too few of its answers could be scored for a no. Read some of them, and try another wording or
  decoding=pairs.
mostly_ties: Its answers lie so close together that {{ share | percent }} of the pairs tie.
correlates: Its answers do correlate with the truth (r = {{ "%.2f" % r }}).
exact_answers: It gives the exact label more often than a model that ignores the query could.
one_answer: >-
  It {{ "nearly always gives" if finding.reply == "yes" else "gives" }} one answer per prompt:
  {{ share | percent }} of a prompt's answers are the same.
few_readable: >-
  Only {{ share | percent }} of its answers hold
  {{ "a point" if are_points else "a label that could be right" }}, and the others tie.
unpaired: >-
  Controls that recorded other inputs than this run were left out (
  {%- for world, fault in faults.items() %}{{ world }}: {{ fault }}{{ "; " if not loop.last }}
  {%- endfor %}). The code changed between them, so run them all again.
controls_not_run: sweep=experiment runs the controls that tell memory from the examples.
unsound: >-
  Take care: the random world should score 0.5, but scores {{ score | clear_of(0.5, 0) }}. Luck alone
  does that one time in twenty, so try another seed.
more_data: >-
  To decide would take
  {% for size in sizes %}{{ "about " if loop.first else ", or " }}
  {%- if size.prompts %}{{ size.prompts }} prompts in place of {{ now.prompts }}{% endif %}
  {{- " and " if size.prompts and size.queries }}
  {%- if size.queries %}{{ size.queries }} queries a prompt in place of {{ now.queries }}{% endif %}
  {%- else %}over 50 times as many answers{% endfor %}
  {{- ", in a larger domain" if sizes and not fits }}.

# What the paper's tests on Top-1 add up to.
paper:
  - >-
    {% if chance == "no" %}No better than guessing, to within the margin.
    {% elif chance != "yes" %}Cannot tell it from guessing.
    {% elif random == "no" %}Beats chance, but as well in a random world, so not by using the world.
    {% elif rotation == "no" and order == "yes" %}Uses some structure, but relies on the true world:
    it falls under rotation.
    {% elif rotation == "no" %}Looks like memory of the true world: it falls under rotation.
    {% elif rotation == random == order == "yes" %}Uses the structure of the world.
    {% elif "not run" in (rotation, random) %}Beats chance. Run the rotated and random worlds to
    learn why.
    {% else %}Beats chance, but cannot tell whether by structure.{% endif %}
  - >-
    {% if chance != "yes" %}
    {% elif baselines == "yes" %}It beats every baseline.
    {% elif baselines == "no" %}A baseline with no language does as well or better.
    {% elif baselines == "cannot tell" %}Cannot tell whether it beats the baselines.{% endif %}

# Under the table of verdicts and tests.
tests:
  pair_accuracy: >-
    Pair accuracy is the share of pairs of queries that the answers put the right way round. Chance
    is 0.5, and brackets hold 95% intervals.
  rule: >-
    A yes needs the whole interval above chance, or above 0 for a difference. A no needs it all
    below that plus the margin of {{ margin | short }}. Only a model that follows the query is asked
    why.
  paper: >-
    In the paper's tests, differences are in Top-1, on the same queries. Their p-values and 95%
    intervals are corrected by Holm's method within each model's tests, and within each experiment's
    pairs of models.
  margin: >-
    The margin is {{ margin | short }}. No difference is called absent unless it is shown to be
    smaller than that. A score holds under rotation only if it also keeps half of its lead over
    chance.
  one_draw: With prompts=1 a verdict holds for those examples only.
  cut: (cut) marks a run that limit cut to a sample of its queries.

notes:
  cut: limit={{ limit }} kept {{ kept }} of {{ queries }} queries.
  repeats: "{{ repeats }} of {{ queries }} queries lie at the same point as an example."
  few_examples: Prompts hold {{ fewest }}{{ " to " ~ most if most > fewest }} examples, not {{ wanted }}.
  pairs: decoding=pairs scores only a few labels, so it has no Top-1 or distance.
  intervals: >-
    {% if is_one_draw %}95% intervals resample the queries, and hold for these examples only.
    {% else %}95% intervals cover both the queries and the draw of examples.{% endif %}
