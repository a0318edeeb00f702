# When it predicts, the student's guesses about unlabelled documents or photos teach more base models.
_target_: aal.learners.polish.SelfTraining
mix: 0.7  # The weight to expect for those, where the student has the rest.
halving: 1000  # With so many labels it is halved, since they leave less to gain.
zero_shot_rounds: 2  # Before that, the class names' own guesses teach them this often. More rounds drift.
sample: 20000  # The most items that get a pseudo-label.

base:  # Set one to null to leave it out.
  naive_bayes:
    _target_: aal.models.linear.MultinomialNB
    smoothing: 0.1
  discriminant:
    _target_: aal.models.linear.LinearDiscriminant
    shrinkage: 2.0

views:  # What each reads, with its share of the expected weight.
  naive_bayes: {terms: 1.0}
  discriminant: {words: 0.3, encoder: 1.0}

pseudo_labels:
  _target_: aal.models.self_training.PseudoLabels
  rare_boost: 0.5  # This power of a class's share is taken off its odds.
  labels_share: 0.4  # A class's labels together weigh this share of its pseudo-labels,
  heaviest_label: 12  # but each at most this many.
  follows_groups: true  # Whether the pool's groups may undo an annotator's liking for a class.

combiner:  # As the student's, but it keeps nearer to what is expected.
  _target_: aal.models.combiner.LogisticCombiner
  spread: 0.5
  shared_spread: 0.0
  bias_spread: 0.3
