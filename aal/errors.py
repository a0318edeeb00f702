"""What aal raises and warns with."""


class AalError(ValueError):
    """A mistake that the user can mend. The message names the cause and the remedy."""


class ConvergenceWarning(UserWarning):
    """A solver stopped before it reached its tolerance."""
