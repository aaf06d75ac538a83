defaults:
  - colour
  - _self_

_target_: grounding.mapping.domains.more_colours.Xkcd
