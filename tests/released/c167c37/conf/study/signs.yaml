# @package _global_
defaults:
  - /domain: table
  - _self_

study:
  _target_: signs.Signs
