_target_: grounding.studies.thesis.datasets.user_data.UserTable
path: ???  # CSV, TSV, JSON or xlsx; docs/reference/thesis/index.md lists its columns
encoding: null  # of a table, such as cp1252; by default it is detected
bad_rows: refuse  # skip leaves out the rows that cannot be used, and records them
