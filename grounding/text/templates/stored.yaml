# For what an earlier version stored. Its findings hold their own sentences.
finding:
  headline: "{{ headline if finding.reply == reply and finding.margin == margin }}"
  barred: "{{ headline if finding.reply == reply and finding.margin == margin and not finding.is_void }}"
  figures: "{{ text if finding.reply == reply and finding.margin == margin }}"
sentence: "{{ text }}"
second_wording: This score is that of a second wording, a choice between two words.
another_margin: >-
  An earlier version stored this verdict without all that another margin needs. Run its command again:
  the answers are cached.
wrong_states: Its states may be wrong, since {{ fault }}. Run it again.
no_pair_accuracy: >-
  This run has no pair accuracy yet. Run its command again, with prompts={{ prompts }}: the answers
  are cached.
whole_words: >-
  An earlier version scored this run, and saw only the words between spaces. Run its command again:
  the answers are cached.

faults:
  across_sentences: its attention window was applied across sentences
  plain_encoder: this sentence embedder was read as a plain encoder
  embedder_settings: some of this sentence embedder's settings were not applied
  common_settings: only the common settings of a sentence embedder were applied
  experts: a model with experts could be taken for one that reads both ways
  vector_keys: keys and names with spaces or signs could be misread
cache:
  states: >-
    States of {{ model }} that an earlier version cached may be wrong, since {{ fault }}. They are computed
    again. Runs that were stored from them may be wrong too, so run those again.
  misread: "{{ model }} is asked again for cached answers that may have been misread."
  unchecked: >-
    Some answers of {{ model }} were cached with no check that {{ address }} read the whole prompt. If
    it cuts long prompts, as Ollama does, give another cache.
