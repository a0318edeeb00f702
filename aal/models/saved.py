"""A torch module whose `state_dict` holds all of it, and loads into a new instance."""

from __future__ import annotations

import copy
from itertools import chain
from typing import Any, ClassVar, Self

import numpy as np
import torch
from torch import Tensor, nn

from aal.protocols import State
from aal.storage.codec import pack, unpack


class SavedModule(nn.Module):
    """Its tensors get their shapes from the data, so loading gives them the stored shapes."""

    saved: ClassVar[tuple[str, ...]] = ()
    """The attributes that are not tensors. They travel as one tensor of bytes, so that any format can hold them."""
    place: Tensor

    def __init__(self, device: torch.device | str = "cpu") -> None:
        super().__init__()
        self.register_buffer("place", torch.zeros(0, device=device), persistent=False)

    @property
    def device(self) -> torch.device:
        return self.place.device

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        """A stack copies its parts for each fit, and most of a module is empty tables of hooks."""
        other = memo[id(self)] = object.__new__(type(self))
        for name, value in vars(self).items():
            if name == "_buffers":
                vars(other)[name] = {key: tensor.clone() for key, tensor in value.items()}
            else:
                is_empty = isinstance(value, dict | set) and not value
                vars(other)[name] = value.copy() if is_empty else copy.deepcopy(value, memo)
        return other

    def register_empty(self, *names: str) -> None:
        for name in names:
            self.register_buffer(name, self.place.new_zeros(0))

    def get_extra_state(self) -> Tensor:
        return torch.tensor(np.frombuffer(pack(self._facts()), dtype=np.uint8))

    def set_extra_state(self, state: Tensor) -> None:
        self._adopt(unpack(state.cpu().numpy().tobytes()))

    def snapshot(self) -> State:
        return {name: tensor.cpu().numpy().copy() for name, tensor in self.state_dict().items()}

    def restore(self, snapshot: State) -> None:
        self.load_state_dict(as_tensors(snapshot))

    def state(self) -> State:
        return self.snapshot()

    @classmethod
    def from_state(cls, state: State) -> Self:
        module = cls()
        module.restore(state)
        return module

    def _facts(self) -> State:
        return {name: getattr(self, name) for name in self.saved}

    def _adopt(self, facts: State) -> None:
        for name in facts.keys() & self.saved:
            setattr(self, name, facts[name])

    def _load_from_state_dict(self, state_dict: dict[str, Tensor], prefix: str, *arguments: Any) -> None:
        for name, own in list(chain(self.named_parameters(recurse=False), self.named_buffers(recurse=False))):
            if (stored := state_dict.get(prefix + name)) is not None and stored.shape != own.shape:
                resized = own.new_zeros(stored.shape)
                setattr(self, name, nn.Parameter(resized) if isinstance(own, nn.Parameter) else resized)
        super()._load_from_state_dict(state_dict, prefix, *arguments)


class Composite(SavedModule):
    """Its submodules depend on the settings and the data, so it stores their classes, and loading makes them."""

    def _facts(self) -> State:
        return super()._facts() | {"parts": {name: type(part) for name, part in self.named_children()}}

    def _adopt(self, facts: State) -> None:
        super()._adopt(facts)
        self._modules.clear()
        for name, kind in facts["parts"].items():
            self.add_module(name, kind().to(self.device))


def as_tensors(arrays: State) -> dict[str, Tensor]:
    return {name: torch.tensor(array) for name, array in arrays.items()}
