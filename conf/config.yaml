# A later group may change the choice of an earlier one: a data set picks its oracle, and a strategy its model.
defaults:
  - _self_
  - logger: tensorboard
  - device: cpu
  - split: half
  - view: first
  - neutrality: l1_logistic
  - polish: none
  - features: ngrams
  - model: l1_logistic
  - oracle: perfect
  - cost: unit
  - reader: expected
  - dataset: demo
  - strategy: dynamic_unc
  - goal: model
  - experiment: null
  - override hydra/help: aal
  - override hydra/job_logging: aal

seed: 0
trials: 3
budget: null  # Seconds, or labels under cost=unit. With null: default_seconds, or max(10 × classes, 100) labels.
budget_share: null  # Under cost=unit: the budget as a share of the training items.
default_seconds: 3600
rate: null  # For a stream: the share of rows to ask about, in place of the default budget.
batch_size: 1  # Questions between refits.
seed_labels: commonest  # Free labels: one from each of the two commonest classes. Or none, one, each, or a number.
limit: null  # Use at most this many training items, and this many test items.
test_limit: null  # Test on at most this many items, whatever limit is.
names: false  # Whether class names are evidence about documents.
check_share: 0.0  # The share of questions that are random checks, shown whole, as on the labelling page.
calibrate: true  # Whether a pool learner's probabilities are fitted to how often it is right.
checkpoints: 20  # How many times a trial is scored after its start.
threads: 1  # For each job.
skip_finished: false

stream:
  warm_up: 1024  # Bins and scales are fitted on this many first rows.
  memory: 1000  # Labelled rows kept, for a model that must be refitted.
  half_life: null  # In refits, a row's weight halves with this many newer rows of its class.
  drift: null  # With this much evidence that the model has gone wrong, older labels are dropped.
  random_share: 0.0  # The share of the questions that are asked at random, when they are asked by rank.

# Turns documents into a table, for a stream or for naive Bayes.
reducer:
  _target_: aal.features.tfidf.Lsa
  dimensions: 20
  longest: 1
  stemmer: ${oc.select:features.stemmer,porter}

# What "Anytime Active Learning" gives for the data set. Its IMDB rates stand in for data that it did not study.
paper:
  C: null
  threshold: null
  rates: {10: 0.53, 25: 0.33, 50: 0.24, 75: 0.12, 100: 0.13}

hydra:
  job:
    name: aal
    chdir: false
  output_subdir: null  # aal writes .hydra itself, once it knows that the folder holds no other run.
  run:
    dir: outputs/${now:%Y-%m-%d}/${now:%H-%M-%S-%f}
  sweep:
    dir: outputs/${now:%Y-%m-%d}/${now:%H-%M-%S-%f}
    subdir: ${hydra.job.num}
