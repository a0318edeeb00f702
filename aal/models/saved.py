"""A torch module whose `state_dict` holds all of it, and loads into a new instance."""

from __future__ import annotations

from itertools import chain
from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from aal.protocols import State
from aal.storage.codec import pack, unpack


class SavedModule(nn.Module):
    """Its tensors get their shapes from the data, so loading gives them the stored shapes."""

    saved: ClassVar[tuple[str, ...]] = ()
    """The attributes that are not tensors. They travel as one tensor of bytes, so that any format can hold them."""

    def get_extra_state(self) -> Tensor:
        data = pack({name: getattr(self, name) for name in self.saved})
        return torch.tensor(np.frombuffer(data, dtype=np.uint8))

    def set_extra_state(self, state: Tensor) -> None:
        values = unpack(state.cpu().numpy().tobytes())
        for name in values.keys() & self.saved:
            setattr(self, name, values[name])

    def snapshot(self) -> State:
        return {name: tensor.cpu().numpy().copy() for name, tensor in self.state_dict().items()}

    def restore(self, snapshot: State) -> None:
        self.load_state_dict(as_tensors(snapshot))

    def _load_from_state_dict(self, state_dict: dict[str, Tensor], prefix: str, *arguments: Any) -> None:
        for name, own in list(chain(self.named_parameters(recurse=False), self.named_buffers(recurse=False))):
            if (stored := state_dict.get(prefix + name)) is not None and stored.shape != own.shape:
                resized = own.new_zeros(stored.shape)
                setattr(self, name, nn.Parameter(resized) if isinstance(own, nn.Parameter) else resized)
        super()._load_from_state_dict(state_dict, prefix, *arguments)


def as_tensors(arrays: State) -> dict[str, Tensor]:
    return {name: torch.tensor(array) for name, array in arrays.items()}
