"""What aal raises and warns with."""


class AalError(ValueError):
    """A mistake that the user can mend. The message names the cause and the remedy."""


class ConvergenceWarning(UserWarning):
    """A solver stopped before it reached its tolerance."""


class NoRowsError(AalError):
    """A file is sound, but there is nothing in it. Among the parts of a larger whole, that is no fault."""
