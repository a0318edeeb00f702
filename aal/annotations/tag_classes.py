"""Changes to a project's tags. An item keeps its other tags through each of them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from aal.annotations.classes import Classes
from aal.annotations.said import Annotation
from aal.records import Label, Tags


class TagClasses(Classes):
    def add_those_in(self, label: Any) -> None:
        for name in sorted(label.mentioned.difference(self.names), key=str) if label else ():
            self.add(name)

    def _mapped(self, label: Any, rename: Callable[[Label], Label | None]) -> Any:
        return label and label.mapped(rename)

    def _mentions(self, label: Any, name: Label) -> bool:
        return label is not None and name in label.mentioned

    def _rename(self, name: Label, to: Label, is_merge: bool) -> list[Annotation]:
        if not is_merge:
            return self._relabel({name}, lambda said, tags: tags.mapped(lambda it: to if it == name else it))
        so_far: dict[int, Tags] = {}

        def merged(said: Annotation, tags: Tags) -> Tags:
            """Taking one of the two off an item leaves the other as it was, and so their union may stay."""
            so_far[said.item] = so_far.get(said.item, Tags()).then(tags)
            pair = _only(tags if said.kind in ("vote", "file") else so_far[said.item], name, to)
            is_settled = pair.present or len(pair.mentioned) == 2
            return _without(tags, name, to).then(pair.mapped(lambda _: to) if is_settled else Tags())

        return self._relabel({name, to}, merged)

    def _delete(self, name: Label, afresh: set[int]) -> list[Annotation]:
        return self._relabel({name}, lambda said, tags: _without(tags, name))

    def _unmerge(self, before: list[Annotation], name: Label, to: Label) -> None:
        self._restore(before, name, to)

    def _forget_merged(self, name: Label, to: Label, since: int, afresh: set[int]) -> None:
        """To rule out the merged tag was to rule out both."""
        merged = set(self.said_since(since, to))

        def parted(said: Annotation, tags: Tags) -> Tags:
            if said not in merged and said.item not in afresh:
                return tags
            is_ruled_out = to in tags.absent and said.item not in afresh
            return _without(tags, name, to).then(Tags.among((), [name, to] * is_ruled_out))

        self._relabel({name, to}, parted)

    def _undelete(self, before: list[Annotation], name: Label) -> None:
        self._restore(before, name)

    def _relabel(self, names: set[Label], change: Callable[[Annotation, Tags], Tags]) -> list[Annotation]:
        before: list[Any] = [it for it in self.said if isinstance(it.label, Tags) and it.label.mentioned & names]
        for said in before:
            self.said.put(replace(said, label=change(said, said.label)))
        return before

    def _restore(self, before: list[Any], *names: Label) -> None:
        for said in before:
            if (now := self.said.as_it_is(said)) is not None and isinstance(now.label, Tags):
                self.said.put(replace(now, label=_without(now.label, *names).then(_only(said.label, *names))))


def _only(tags: Tags, *names: Label) -> Tags:
    return tags.mapped(lambda it: it if it in names else None)


def _without(tags: Tags, *names: Label) -> Tags:
    return tags.mapped(lambda it: None if it in names else it)
