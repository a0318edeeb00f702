# The student of `recommended`. Feature views feed base models, a combiner weighs their leave-one-out logits, and
# calibration follows. docs/recommended.md has an ablation.
_target_: aal.models.StackingClassifier
C: 10.0  # The weight of a label against a base model's penalty.
tag_C: 1.0  # The same for tags, whose answers are noisier.
balanced: false  # Whether each class weighs the same in all.
sample: 300  # The items of the pool on which the base models are put on one scale.
held_out_labels: 1000  # The last so many judge the base models.

base:  # Set one to null to leave it out. Any classifier can be added.
  names:  # It comes first, since it finds how much the names' rows weigh for the others.
    _target_: aal.models.weak_supervision.ZeroShot
    views: {words: 0.3, encoder: 1.0}
  kernel:
    _target_: aal.models.kernel.KernelRidge
    gamma: 0.75  # Two unrelated items are alike by exp(-2 × this).
    landmarks: 2000  # The most labelled items that one is compared with. Every label counts all the same.
  keywords:  # It learns from the words that were shown.
    _target_: aal.models.keywords.Keywords
    share: 0.01  # Of the terms, that are expected to tell the classes apart.
    smoothing: 1.0
    on_snippets: 0.4  # The share of its weight that it keeps there, since it also learns the annotator's misreadings.
  suggestions:  # Another model's labels, from --suggest.
    _target_: aal.models.weak_supervision.WeakLabels
    odds: 3.0  # That one is right, before any answer.
    doubt: 2.0  # The answers that it takes to believe in a confusion of two classes.

views:  # What a base model reads, with the weight to expect for it before any answer.
  kernel: {words: 0.5, encoder: 1.0}
  keywords: {terms: 0.5}

row_weights:  # Where a label weighs 1.
  _target_: aal.models.training_set.RowWeights
  suggestion: 0.05
  unseen: 0.25  # A tag that a snippet did not show.

combiner:
  _target_: aal.models.combiner.LogisticCombiner
  spread: 0.4  # How far a weight may be from the expected one, as a share of it. Labels are hard items, and can mislead.
  shared_spread: 0.4  # How far all the weights may move together, besides.
  bias_spread: 1.0  # How far the classes' sizes may differ, in logits.
  bias_tails: 2.0  # With few degrees of freedom, a handful of answers can show a class to be rare.
  noise: 0.1  # The share of random answers to expect. It is then learned.
  tag_weight: 0.3  # For tags, the expected weights are multiplied by this.
  tag_spread: 0.2  # How far one tag's weights may be from those of the others.

calibration:
  _target_: aal.models.calibration.Temperature
  spread: 0.2  # The combiner has fitted the scale already, so the temperature stays near 1.
  unseen: 0.3  # Each class gets this many labels' worth, for mistakes that no label has shown.
  most_smoothing: 0.6  # Before any label, nothing tells how common a class is.

thresholds:
  _target_: aal.models.calibration.Thresholds
  most: 2.0  # A tag goes to at most this many times the items that are expected to have it.
