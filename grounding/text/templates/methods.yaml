# Phrases for every methods paragraph. The paragraphs themselves are in the folder methods.

# A sentence that is true of some runs only. `group` is what picks them out, if anything does.
some_runs: >-
  {% if group == "model" %}For {{ names | listed }}{% elif group %}On {{ names | listed }}{%
  elif count == 1 %}In one run{% else %}In {{ count }} runs{% endif %},
  {{ sentence[0] | lower }}{{ sentence[1:] }}

# An option for which there are no words, such as a user's own.
own_class: "{{ title }} (the class {{ path }})"
