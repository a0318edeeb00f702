"""A pretrained image model, and its vectors."""

from __future__ import annotations

import inspect
import json
import logging
import tempfile
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from safetensors.numpy import load

from aal.errors import AalError
from aal.features.hub import fetched, reason_for
from aal.features.sentence_model import HALVES
from aal.features.tfidf import unit_length
from aal.features.vectors import VectorCache
from aal.items.pictures import digest_of, upright
from aal.protocols import State
from aal.records import Array
from aal.storage.cache import fingerprint
from aal.storage.codec import READING
from aal.utils.progress import progress

log = logging.getLogger(__name__)

CHUNK = 8


class ImageModel:
    """Make one with `named`. `colours` has each channel's mean, and then its deviation."""

    def __init__(self, network: Any, colours: Array, pixels: int, precision: str = "32-true") -> None:
        self.network, self.colours, self.pixels, self.half = network.eval(), colours, pixels, HALVES.get(precision)
        stretches = "interpolate_pos_encoding" in inspect.signature(network.forward).parameters
        self._options = {"interpolate_pos_encoding": True} if stretches else {}
        self._in_use = threading.Lock()
        probe = self._run(np.linspace(0, 255, 3 * pixels**2).reshape(1, pixels, pixels, 3))
        if not np.isfinite(probe).all():
            raise AalError("its weights are damaged: some are not numbers")
        self.width: int = probe.shape[1]
        # A checkpoint may lack the pooler, which is then random, and plays no part here.
        weights = [weight for name, weight in self._weights().items() if not name.startswith("pooler")]
        self.vectors = VectorCache(fingerprint(*weights, colours, pixels, precision))

    @classmethod
    def named(cls, name: str, pixels: int, device: str = "cpu", precision: str = "32-true") -> Self:
        try:
            from transformers import AutoImageProcessor, AutoModel

            logging.getLogger("transformers").setLevel(logging.ERROR)  # It would list a classifier's unused head.
            network = fetched(AutoModel.from_pretrained, name)
            network = getattr(network, "vision_model", network)
            if network.main_input_name != "pixel_values":
                raise AalError("it takes no images")
            processor = fetched(AutoImageProcessor.from_pretrained, name)
            colours = np.array([processor.image_mean, processor.image_std], np.float32)
            return cls(network.float().to(device), colours, pixels, precision)
        except Exception as error:  # Each of the libraries underneath has errors of its own.
            remedy = "Check features.name and features.pixels."
            raise AalError(f"Cannot load the image model {name}: {reason_for(name, error)}. {remedy}") from error

    def encode(self, paths: Sequence[Path]) -> Array:
        """Return a unit vector for each photo, or NaN for one that cannot be read."""
        digests = list(map(digest_of, paths))
        files = {digest: path for digest, path in zip(digests, paths, strict=True) if digest}
        known = self.vectors.get(list(files))
        new = [digest for digest in files if digest not in known]
        with progress("Encoding", len(new), "photos", quiet=len(new) <= 8 * CHUNK) as advance:
            for chunk in (new[start : start + CHUNK] for start in range(0, len(new), CHUNK)):
                squares = {digest: square for digest in chunk if (square := self._square(files[digest])) is not None}
                if squares:
                    known |= self.vectors.put(dict(zip(squares, self._run(np.array([*squares.values()])), strict=True)))
                advance(len(chunk))
        unread = np.full(self.width, np.nan)
        return np.array([known.get(digest or "", unread) for digest in digests], np.float32).reshape(-1, self.width)

    def __reduce__(self) -> tuple[Any, ...]:
        return self.from_state, (self.state(),)

    def state(self) -> State:
        """The weights get the names that they have on the hub. Those inside transformers change between releases."""
        config = _plain(json.loads(self.network.config.to_json_string(use_diff=False)))
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder, self._in_use:
            self.network.save_pretrained(folder)
            files = Path(folder).glob("*.safetensors")
            weights = {name: weight for file in files for name, weight in sorted(load(file.read_bytes()).items())}
        return {"config": config, "weights": weights, "colours": self.colours, "pixels": self.pixels}

    @classmethod
    def from_state(cls, state: State) -> Self:
        from transformers import MODEL_MAPPING, AutoConfig
        from transformers.utils.logging import disable_progress_bar

        disable_progress_bar()
        config = AutoConfig.for_model(**_plain(state["config"]))
        weights = {name: torch.tensor(weight) for name, weight in state["weights"].items()}
        network, found = MODEL_MAPPING[type(config)].from_pretrained(
            None, config=config, state_dict=weights, output_loading_info=True
        )
        if missing := sorted(found["missing_keys"]):
            raise AalError(f"This version of transformers finds no {missing[0]} in the saved image model. Upgrade it.")
        return cls(
            getattr(network, "vision_model", network).float().to(READING.get().device),
            state["colours"],
            state["pixels"],
        )

    def _weights(self) -> dict[str, Array]:
        return {name: tensor.numpy(force=True) for name, tensor in self.network.state_dict().items()}

    def _square(self, path: Path) -> Array | None:
        """Return the whole photo, with its proportions, between margins of the colour that the model takes as none."""
        from PIL import ImageOps

        size, margin = (self.pixels, self.pixels), tuple(round(255 * float(mean)) for mean in self.colours[0])
        try:
            photo = upright(path, self.pixels)
            least = -(-max(photo.size) // self.pixels)  # A sliver must keep a pixel's width.
            return np.asarray(
                ImageOps.pad(photo.resize((max(photo.width, least), max(photo.height, least))), size, color=margin)
            )
        except AalError as error:
            log.warning("%s It is skipped.", error)
            return None

    @torch.no_grad()
    def _run(self, squares: Array) -> Array:
        device = next(self.network.parameters()).device
        batch = torch.tensor((squares / 255 - self.colours[0]) / self.colours[1], dtype=torch.float32, device=device)
        with self._in_use, torch.autocast(device.type, self.half, enabled=self.half is not None):
            hidden = self.network(pixel_values=batch.permute(0, 3, 1, 2), **self._options).last_hidden_state.float()
        # A convolutional network gives a map. A transformer gives a token for the whole, and then the patches'.
        return unit_length((hidden.mean(dim=(2, 3)) if hidden.ndim == 4 else hidden[:, 0]).numpy(force=True))


def _plain(config: Any) -> Any:
    """Leave out the folder that it came from, and any setting by which a stored model could have code fetched."""
    if not isinstance(config, dict):
        return config
    kept = (key for key in config if not str(key).startswith(("_", "auto_map")) and "implementation" not in str(key))
    return {key: _plain(config[key]) for key in kept}
