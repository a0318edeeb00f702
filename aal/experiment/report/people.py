"""Say whose rates of "can't tell" a simulated annotator is set beside."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

STUDIES = {
    "imdb": {10: 0.53, 25: 0.33, 50: 0.24, 75: 0.12, 100: 0.13},
    "sraa": {10: 0.50, 25: 0.38, 50: 0.42, 75: 0.22, 100: 0.13},
}
"""Known by their numbers, since a user may put others under `oracle.rates` or `paper.rates`."""


class People(NamedTuple):
    name: str
    source: str
    """A sentence on where the rates come from."""


def people_behind(fit: Mapping[str, Any], dataset: str) -> People:
    """`fit` is what the oracle reported, and `dataset` the option that it answered about."""
    rates = dict(zip(fit["sizes"], fit["target"], strict=True))
    study = next((name for name, published in STUDIES.items() if rates.items() <= published.items()), None)
    if study is None:
        return People("Your own rates", "Your own rates are those given in oracle.rates, and not a paper's.")
    source = f'The people\'s rates are from the {study.upper()} user study of "Anytime Active Learning".'
    if study != dataset:
        source += " Those people did not read this data set, so their rates only stand in."
    return People(f"People in the {study.upper()} study", source)
