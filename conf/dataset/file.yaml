# @package _global_
# Your own labelled file or folder. What is null is worked out from the file.
dataset:
  _target_: aal.io.source.File
  path: ???
  text: null  # A column, or several to join, such as [title,abstract].
  label: null  # A column, or with multi_label one for each tag: [spam,urgent].
  multi_label: false  # Whether a row may have several tags.
  answers: null  # The column of what people answered, for oracle=recorded.
  suggest: null  # A column with another model's labels, which the learner gets for nothing.
  use: null  # The columns to learn from, of any kind, such as [age,sex,name].
  numeric: null  # Columns of numbers to learn from. With text, they make a mixed row.
  exact_labels: false  # Whether labels that differ in letter case are different classes.
  header: null
  encoding: null
  delimiter: null
  decimal: null
  sheet: null
