defaults:
  - hf
  - _self_

name: openai-community/gpt2-large
