"""`features=photos`: a pretrained image model. Photos are encoded when they are first needed, and kept in the cache."""

from __future__ import annotations

from functools import cached_property
from pathlib import Path
from typing import ClassVar, NoReturn, Self

import numpy as np
import torch

from aal.errors import AalError
from aal.features.encoder import FIRST_DOCUMENTS, EncodedRows
from aal.features.hub import located
from aal.features.image_model import ImageModel
from aal.features.tfidf import unit_length
from aal.protocols import State
from aal.records import NO_PHOTO, Array, Items, Kind
from aal.utils import checks


class PhotoEncoder:
    """Vectors, centred and scaled to unit length. A photo that cannot be read lies at the centre.

    Args:
        name: An image model for the transformers library, by its name on Hugging Face or its folder.
        pixels: The side of the square that a photo is shrunk to.
        device: Where the model runs.
        precision: "32-true", "bf16-mixed" or "16-mixed".
    """

    reads: ClassVar[tuple[Kind, ...]] = ("photo",)

    def __init__(
        self, name: str, pixels: int = 154, device: torch.device | str = "cpu", precision: str = "32-true"
    ) -> None:
        self.name, self.pixels = located(name), checks.whole_number("features.pixels", pixels, least=8)
        self.device, self.precision = device, precision
        self.centre: Array = np.zeros(0, dtype=np.float32)

    @cached_property
    def model(self) -> ImageModel:
        return ImageModel.named(self.name, self.pixels, str(self.device), self.precision)

    def fit(self, items: Items) -> EncodedRows:
        rows = EncodedRows(self, items)
        vectors = self.model.encode([items[item] for item in rows.order if items[item] != NO_PHOTO][:FIRST_DOCUMENTS])
        if np.isnan(vectors).all():
            first = next((path for path in items if path != NO_PHOTO), NO_PHOTO)
            raise AalError(f"The photos cannot be read, such as {first}. If they have moved, name their new place.")
        self.centre = np.nanmean(vectors, axis=0)
        return rows

    def transform(self, items: Items) -> Array:
        return unit_length(np.nan_to_num(self.model.encode(list(items)) - self.centre))

    def light(self) -> NoReturn:
        raise AalError("A model of photos cannot do without its image model, so there is no light one.")

    def state(self) -> State:
        return {"name": Path(self.name).name, "centre": self.centre, "model": self.model}

    @classmethod
    def from_state(cls, state: State) -> Self:
        features = cls(state["name"])
        features.centre, features.model = state["centre"], state["model"]
        return features
