# @package _global_
# Your own labelled file or folder. What is null is worked out from the file.
dataset:
  _target_: aal.data.files.source.File
  path: ???
  text: null  # A column, or several to join, such as [title,abstract].
  label: null
  answers: null  # The column of what people answered, for oracle=recorded.
  numeric: null  # The columns of a numeric table to learn from.
  exact_labels: false  # Whether labels that differ in letter case are different classes.
  header: null
  encoding: null
  delimiter: null
  decimal: null
  sheet: null
