"""What the HTTP calls take."""

from typing import Annotated, Any, TypeAlias
from urllib.parse import unquote

from fastapi import Depends, Header
from pydantic import Base64Bytes, BaseModel, Field

from aal.annotations.events import NOBODY_NAMED
from aal.app.browse import Filter
from aal.app.service import Caller

Seconds = Annotated[float, Field(ge=0, le=1e7, allow_inf_nan=False, strict=True)]
Name = Annotated[str, Field(max_length=200)]
Reply: TypeAlias = dict[str, Any]


async def caller_of(
    x_annotator: Annotated[str, Header(max_length=1_000)] = "", x_request: Annotated[str, Header(max_length=64)] = ""
) -> Caller:
    return Caller(unquote(x_annotator).strip() or NOBODY_NAMED, x_request)


Who = Annotated[Caller, Depends(caller_of)]


class Seen(BaseModel):
    seen: int | None = None
    """The last entry that the person knew of. A name means the class that had it then."""


class Step(Seen):
    """One that may replace or remove labels."""

    preview: bool = False
    """Only say what it would do."""
    effect: str | None = None
    """Do it only if the preview is still this."""


class Said(Seen):
    label: str | list[str] | None
    among: list[str] | None = None
    """With several tags an item: those that the person chose among, if not all. Nothing is said of the rest."""


class Change(Said):
    query: int


class Answer(Change):
    seconds: Seconds | None = None


class More(BaseModel):
    query: int
    seconds: Seconds = 0
    size: int | None = None


class Undo(BaseModel):
    query: int | None = None


class NewClass(BaseModel):
    name: Name


class OldClass(Step):
    name: str


class Description(OldClass):
    description: str


class Rename(Step):
    name: str = Field(alias="from")
    to: Name


class Labelling(Said, Step):
    items: list[int]
    seen: int
    decides: bool = False


class Withdrawal(Step):
    items: list[int]
    person: str


class Revert(Step):
    entry: int


class Note(BaseModel):
    item: int
    text: str | None = Field(None, max_length=2_000)
    flagged: bool | None = None
    reason: Name | None = None


class Pair(BaseModel):
    items: tuple[int, int]
    same: bool | None


class Highlight(BaseModel):
    words: list[Name] = Field(max_length=500)


class Handover(BaseModel):
    to: str = Field(max_length=100)
    with_answers: bool = False


class Rows(BaseModel):
    rows: list[dict[str, Any]] = Field(min_length=1)


class Upload(BaseModel):
    name: Name
    content: Base64Bytes


class Page(Filter):
    count: int = Field(20, ge=1, le=10_000)
