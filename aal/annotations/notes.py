"""What people have to say of items, other than labels."""

from __future__ import annotations

from aal.annotations.events import Noted


class Notes:
    def __init__(self) -> None:
        self.texts: dict[int, dict[str, str]] = {}
        """By item, and then by annotator."""
        self.flagged: set[int] = set()
        self.reasons: dict[int, str] = {}

    def add(self, annotator: str, noted: Noted) -> None:
        if noted.text is not None:
            texts = self.texts.get(noted.item, {}) | {annotator: noted.text}
            self.texts[noted.item] = {name: text for name, text in texts.items() if text}
        if noted.reason is not None:
            self.reasons[noted.item] = noted.reason
        if noted.flagged is not None:
            (self.flagged.add if noted.flagged else self.flagged.discard)(noted.item)

    def hand_over(self, annotator: str, to: str) -> None:
        for texts in self.texts.values():
            if annotator in texts:
                texts[to] = f"{texts.get(to, '')} {texts.pop(annotator)}".strip()
