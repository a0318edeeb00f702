"""Handwritten digits, which come with scikit-learn."""

from __future__ import annotations

from aal.records import Dataset


class Digits:
    def load(self) -> Dataset:
        from sklearn.datasets import load_digits

        digits = load_digits()
        return Dataset(
            items=digits.data,
            targets=digits.target,
            classes=tuple(map(str, digits.target_names)),
            description="Handwritten digits of 8 by 8 pixels (E. Alpaydin and C. Kaynak; UCI, through scikit-learn)",
            columns=tuple(digits.feature_names),
        )
