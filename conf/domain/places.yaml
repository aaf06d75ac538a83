_target_: grounding.spaces.places.Places
names: without_comma  # or with_comma, or all; a comma often comes before the place's region
kind: null  # populated_place, structure or natural_place
most_viewed: null  # keep this many, by page views
path: null  # by default found under GROUNDING_DATA or in the user's cache, or downloaded
encoding: null
bad_rows: refuse  # skip leaves out the rows that cannot be used, and records them
url: null  # a mirror of the pinned address
shots: null  # by default at most 60, and as many as fit GPT-2
max_shots: null
world_prefix: null  # by default "Location:"
answer_prefix: "Answer:"
nonsense: false
penalty: null  # the distance of an answer that is no label; by default, beyond any two concepts
