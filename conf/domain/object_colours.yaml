_target_: grounding.spaces.object_colours.ObjectColours
path: null  # by default found under GROUNDING_DATA or in the user's cache, or downloaded
encoding: null
bad_rows: refuse  # skip leaves out the rows that cannot be used, and records them
url: null  # a mirror of the pinned address
shots: null  # by default at most 60, and as many as fit GPT-2
max_shots: null
world_prefix: null  # by default "Shares:"
answer_prefix: "Answer:"
nonsense: false
penalty: null  # the distance of an answer that is no label; by default, beyond any two concepts
