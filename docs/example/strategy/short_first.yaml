# This file's name is the option's: strategy=short_first. The keys below _target_ go to the class's constructor.
_target_: short_first.ShortFirst
candidates: 100  # How many documents are weighed for each question.
