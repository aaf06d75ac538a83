# Notes on the names whose states are read, and on the controls.

unread_names: >-
  Left out {{ names | length }} of the {{ total }} names, for which the model has no known token or
  vector: {{ names | map("literal") | list | first_few(most=5) }}.
names_read_alike: >-
  The model reads {{ count }} names as the same tokens as another name:
  {{ sets | first_few(most=5) }}. It cannot tell them apart, so they are held out together.
partly_unknown_names: >-
  The model's tokenizer has no token for a part of {{ names | length }} of the names, and reads its
  unknown token there: {{ names | map("literal") | list | first_few(most=5) }}.
empty_cells: >-
  The context sentences name a cell that is empty in {{ names | length | thousands }} of the rows,
  whose sentences have a gap there: {{ names | map("literal") | list | first_few(most=5) }}.
no_context: This model gives one vector for each name, with no context sentence.

control_lacks_values: >-
  Left out {{ names | length | thousands }} of the {{ total | thousands }} rows, for which the
  control {{ control }} has no value: {{ names | map("literal") | list | first_few(most=5) }}.
lopsided_control: "{{ finding }} If such values mark gaps, set domain.missing."
