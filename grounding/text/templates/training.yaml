# Notes on the runs of the thesis's studies, and under their tables.

epoch_cut: training.epoch_size cut each epoch to {{ size | thousands }} examples, drawn afresh.
box_attention_table: >-
  For the share on each thing, the model reads the true description. A gain above 0 means that
  attention moves to a thing just as it is named.

compose:
  corpus: The corpus has {{ sentences | thousands }} sentences.
  unsaid: "{{ phrases }} phrases fit no cell well enough to occur in any corpus."
  held_out_table: >-
    The thesis mixed seen and unseen phrases, so its values stand beside all phrases. An unseen
    "a and b" is unmirrored if "b and a" was not seen either.

metaphor:
  majority: Always giving the commoner label scores {{ accuracy | fixed(3) }}.
  vectors: >-
    Word vectors are from {{ source }}{% if are_embeddings %}'s input embeddings. The thesis used
    word2vec{% endif %}.

bias:
  rare_words: >-
    {{ dropped | thousands }} triples were dropped for a word seen at most {{ rare }} times.
  untested: "Not tested, since they have too few triples: {{ relations }}."
  summary_table: LM1 is trained on natural frequencies, and LM2 on equal numbers of each relation.
  pretrained_table: >-
    A pretrained model chooses among all words, so its perplexities compare across relations, and
    not with the LSTM's.
  diversity_table: >-
    The share of distinct words falls as a relation gets commoner, so it is also given for a sample
    of equal size.
  frog_table: >-
    {{ pairs }} model-labelled pairs of a small, movable thing and a large, fixed one. The lead is
    in nats; the net lead subtracts that of "the frog and the pond".

pvectors:
  smallest_bin: A relation needs {{ sentences }} held-out sentences to get a bin.
  limit: limit={{ limit }} cut the larger bins.

attention:
  blind_caption: The blind model always says "{{ words | join(' ') }}".
  no_better_than_blind: >-
    The captioner does not clearly beat the blind model on both BLEU and loss, so its attention may
    mean little.
  unknown_words: "{{ share | percent(1) }} of the test captions' words count as unknown."
  relations_table: >-
    The spread is the largest minus the smallest cell of the mean attention map. It falls as more
    maps are averaged, so compare it only at like counts.

describe:
  pairs: >-
    Pairs: {{ train | thousands }} train, {{ val | thousands }} val, {{ test | thousands }} test.
    {{ unknown | percent(1) }} of the test pairs' words count as unknown.
  detector_table: >-
    The true box chooses among the detected ones, so this is the best that they allow. A pair is
    found if each of its boxes meets a detected one at an IoU of {{ overlap }}.
  sources_table: >-
    The language state has read the image's mean and any geometry, so a source with a small share
    may still be used.
