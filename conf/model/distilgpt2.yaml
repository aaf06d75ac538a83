defaults:
  - hf
  - _self_

name: distilbert/distilgpt2
