# Notes on how a file was read. `noun` is what its format calls a row: line, row or record.

table:
  - >-
    Read {{ file }}: {{ rows }} rows with {{ dimensions | counted("value") }} each
    ({{ form }}{% if has_decimal_commas %}, with decimal commas{% endif %}).
  - "Names: {{ label }}."
  - "{{ 'One rater each' if is_wide else 'Coordinates' }}: {{ coordinates | first_few }}."
  - "{% if categories %}Categories: {{ categories | first_few }}.{% endif %}"
  - "{% if rater %}Raters: {{ rater }}.{% endif %}"
  - "{% if group %}Groups: {{ group }}.{% endif %}"
  - "{% if concept %}Concepts: {{ concept }}.{% endif %}"
  - "{% if sd_and_n %}SD and n: {{ sd_and_n | first_few }}.{% endif %}"
  - "{% if filtered_out %}Rows that domain.filter left out: {{ filtered_out }}.{% endif %}"
  - >-
    {% set others = unused | reject("in", set_aside) | list %}
    {%- if others %}Not used: {{ others | first_few }}.{% endif %}
  - >-
    {% if set_aside %}Set aside as facts about the study (to score one, name it in domain.coordinates):
    {{ set_aside | first_few }}.{% endif %}
  - "{% if empty %}Empty: {{ empty | first_few }}.{% endif %}"
  - >-
    {% if repeats %}Repeated names keep all their points, and are no query once shown:
    {{ repeats | first_few }}.{% endif %}
  - "{% if header %}Header: {{ noun }} {{ header }}.{% endif %}"
  - "{% if titles %}Title: {{ noun }} {{ titles | first_few }}.{% endif %}"
  - "{% if comments %}Comments: {{ noun }} {{ comments | first_few }}.{% endif %}"
  - >-
    {% if not has_headings %}No header: if {{ first_name | literal }} is a heading, set
    domain.header=true.{% endif %}
  - "{{ remarks | join(' ') }}"
not_colours: >-
  The columns are headed as colours, but are not whole numbers from 0 to 255, so they are taken as
  plain points.
not_summaries: >-
  Kept, since its values are no sum or mean of the others: {{ rows | first_few }}.
named_row: "{{ name | literal }} on {{ noun }} {{ number }}"

square: "Read {{ file }}: a matrix of {{ names | thousands }} names ({{ form }})."
pairs:
  - >-
    Read {{ file }}: {{ count | thousands }} values for pairs of {{ names | thousands }} names
    ({{ form }}).
  - "Pairs: {{ sides | first_few }}."
  - "Values: {{ scores | first_few }}."
  - "{% if unused %}Not used: {{ unused | first_few }}.{% endif %}"
  - "{% if rater %}Raters: {{ rater }}.{% endif %}"
comments: "Comments: {{ noun }} {{ numbers | first_few }}."
bare_numbers: The model sees the stimuli as bare numbers. domain.labels can give them names.

unrated: >-
  Read {{ file }}: {{ names | counted("name") }} with no values, from {{ label }}.
header_or_comment: "Passed over as a header or a comment: {{ noun }} {{ numbers | first_few }}."

unused_columns: "Columns that are not used: {{ columns | first_few }}."
above_header: "Passed over above the header: {{ noun }} {{ numbers | first_few }}."
marked_data: "Read as data, though marked like a comment: {{ noun }} {{ numbers | first_few }}."
comment_under_header: "Passed over as a comment: {{ noun }} {{ numbers | first_few }}."
header_again: "Passed over as the header again: {{ noun }} {{ numbers | first_few }}."

encoding: >-
  The file was read as {{ encoding }}: if {{ labels | map("literal") | join(" or ") }} looks wrong,
  set {{ group }}.encoding.
joined_lines: Quotation marks make one row of lines {{ lines | first_few }}.
keys_beside_records: "Keys beside the records were passed over: {{ keys | first_few }}."
inner_records: >-
  {{ count | thousands }} inner records were passed over. To read those, save them as a list of
  their own.
not_as_published: The data is {{ file }}, whose SHA-256 is not the published file's.

# One of `problems`, with the things that had it.
problem: >-
  {{ problem }}: {{ count | thousands }}
  ({{ first | join(", ") }}{% if count > first | length %}; run.json names them all{% endif %}).
# run.json lists the things under these words too.
problems:
  marked_missing: Left out by domain.missing
  unanswered: Left out, since they hold no answer
  unrated_property: Left out, since nobody rated them on one of the properties
  bad_rows: Left out by {{ setting }}
  in_no_pair: Left out, since they are in no pair with a value
  from_file: "{{ problem }}, from {{ file }}"
