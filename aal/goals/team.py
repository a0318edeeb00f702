"""What a claim has to say of the people whose labels it takes as right."""

from __future__ import annotations

from aal.annotations.comparisons import Comparisons
from aal.annotations.labels import Labels
from aal.goals.wording import named


def doubt_about_people(labels: Labels) -> str | None:
    """Return why no claim can rest on their labels yet, if there is a reason."""
    comparisons = Comparisons(labels)
    if names := sorted(comparisons.at_odds()):
        return (
            f"The answers of {named(names)} differ too often from other people's to be taken as right. Settle the "
            "disagreements in Review, or bring in another person."
        )
    if names := sorted(comparisons.waiting()):
        return f"The answers of {named(names)} are being compared with other people's, so some items are asked twice."
    return None


def guesser_warnings(labels: Labels) -> list[str]:
    if not (names := sorted(labels.guessers)):
        return []
    return [f"The answers of {named(names)} are no better than guesses. They do not count, and are asked again."]
