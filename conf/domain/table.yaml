_target_: grounding.spaces.table.Table
path: ???  # CSV, TSV, plain text, JSON, JSONL, xlsx, ods or Parquet
# Each of these eight is found from the file where that is unambiguous.
label: null  # a heading, or a column's number from 1
coordinates: null  # the same, or a list of them
header: null  # true or false
separator: null  # tab, semicolon, comma, bar or space
decimal: null  # point or comma
encoding: null
sheet: null
comments: null  # whether a line such as #metoo,1,2 is a comment: true or false
bad_rows: refuse  # skip leaves out the rows that cannot be used, and records them
name: null  # its name in tables, figures and folders
geometry: euclidean  # sphere for latitude and longitude, or circle for one angle
period: 360  # a full turn of a circle, such as 24 for hours
filter: null  # COLUMN:VALUE, or a list of them
group: null  # a column that sorts the concepts into groups
concept: null  # a column whose value is shared by synonyms, senses or translations
rater: null  # the column that says who gave each row, or columns if each column is one rater
categories: null  # columns of categories that hold numeric codes; those of words need only coordinates
sd: null  # for mean ratings: each coordinate's column of standard deviations, if no heading says
n: null  # and the column of their numbers of raters; the two give a noise ceiling
missing: null  # numbers that mark a gap, such as [-999]; [] says that there are none
transform: null  # log or rank, for values with a heavy tail
shots: null  # by default half of the rows, at most 60, and as many as fit GPT-2
max_shots: null
world_prefix: null  # by default "RGB:" for colours, or else "Point:"
answer_prefix: "Answer:"
nonsense: false
penalty: null  # the distance of an answer that is no label; by default, beyond any two concepts
