# Notes on what a model cannot read or write.

long_labels:
  - >-
    Labels longer than an answer's {{ max_tokens }} tokens cannot be given in full: {{ count }} of
    {{ total }}. The longest, {{ longest | literal }}, needs decoding.max_tokens={{ needed }}.
  - "{% if is_estimate %}(As GPT-2 counts tokens.){% endif %}"
not_sent: "{{ field }} is not sent, so the server samples with its own, whatever decoding says."
reasoning_closed: Its reasoning is closed at model.thinking_tokens={{ tokens }}.
unknown_characters: "Its tokenizer has no token for these characters: {{ characters }}"
long_input: >-
  An input has {{ length }} tokens. The model reads them all, but its tokenizer says that it was
  made for {{ usual }}. Fewer domain.shots would stay within that.
one_mask: >-
  One mask can spell only {{ count }} of the {{ total }} labels, which caps the exact match at about
  {{ (count / total) | fixed(2) }}.
nothing_after_mask: >-
  As in the paper, nothing follows the mask, so the model tends to fill in punctuation.
  model.after_mask=. asks for a word.
