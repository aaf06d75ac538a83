defaults:
  - bert-no-context
  - _self_

setting: fine-tuned
epochs: 3
batch_size: 16
learning_rate: 5.0e-5
