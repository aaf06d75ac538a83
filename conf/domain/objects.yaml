_target_: grounding.spaces.norms.Objects
# One or a list of size, manmade, precious, lives, heavy, natural, moves, grasp, hold, be_moved
# and pleasant, or all. Its authors have withdrawn arousing, which is read only if it is named.
coordinates: size
path: null  # by default found under GROUNDING_DATA or in the user's cache, or downloaded
encoding: null
bad_rows: refuse  # skip leaves out the rows that cannot be used, and records them
url: null  # a mirror of the pinned address
missing: null  # numbers that mark a gap, such as [-999]
transform: null  # log or rank, for values with a heavy tail
shots: null  # by default at most 60, and as many as fit GPT-2
max_shots: null
world_prefix: null  # by default "Rating:"
answer_prefix: "Answer:"
nonsense: false
penalty: null  # the distance of an answer that is no label; by default, beyond any two concepts
