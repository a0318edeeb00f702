# The sentences that say most about the classes, whichever they point to.
_target_: aal.features.views.Passage
longest: 16  # A sentence of more words is taken in parts.
opening: 3.0  # The factor on the worth of the first sentence, which is often the subject.
