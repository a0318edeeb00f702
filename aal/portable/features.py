"""Each featurizer's `transform`, for one item."""

from __future__ import annotations

import math
from functools import singledispatch
from typing import Any

import numpy as np
import onnx

from aal.features.bins import MISSING, Bins
from aal.features.centred import CentredEncoder, words_read_by
from aal.features.chain import Chain
from aal.features.encoder import Encoder
from aal.features.feature_views import FeatureViews
from aal.features.fields import TEXT_LENGTH, WIDEST_SCORE, Fields, category_of
from aal.features.ngrams import Ngrams
from aal.features.numeric import Numeric
from aal.features.sentence_model import SentenceModel
from aal.features.side_by_side import WORDS_WEIGHT, SideBySide
from aal.features.tfidf import Lsa, Tfidf
from aal.io.table import as_text
from aal.portable.graph import DOUBLE, FLOAT, INT, Sparse, Value, unsupported
from aal.portable.text import Text, hashed_whole
from aal.records import ENCODER, TERMS, WORDS

DAYS_BEFORE_MONTH = np.cumsum([0, 0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30])


@singledispatch
def transformed(features: Any, item: Any) -> Any:
    """The item is a `Text`, a vector of doubles, or for a mixed row a dict of those by column."""
    raise unsupported(f"A model whose features are {type(features).__name__}")


@transformed.register
def _(features: FeatureViews, item: Any) -> dict[str, Any]:
    if isinstance(features.words, Lsa):
        terms = transformed(features.words.tfidf, item)
        views = {WORDS: _projected(features.words, terms), TERMS: terms}
    else:
        rows = transformed(features.words, item)
        views = dict.fromkeys([WORDS, TERMS] if isinstance(rows, Sparse) else [WORDS], rows)
    return views if features.encoder is None else views | {ENCODER: transformed(features.encoder, item)}


@transformed.register
def _(features: Ngrams, item: Text) -> Sparse:
    columns = _distinct(item.ngrams(features))
    return Sparse(columns, (columns >= 0).cast(FLOAT))


@transformed.register
def _(features: Tfidf, item: Text) -> Sparse:
    graph, features = item.graph, features.light()
    found = item.ngrams(features.ngrams)
    if features.characters is not None:
        grams = item.grams(features.characters)
        found = graph.joined(found, grams.where(grams >= 0) + sum(map(len, features.ngrams.keys)))
    columns = _distinct(found.looked_up({column: place for place, column in enumerate(features.columns.tolist())}))
    return Sparse(columns, _unit(graph.constant(features.idf)[columns]))


@transformed.register
def _(features: Lsa, item: Text) -> Value:
    return _projected(features, transformed(features.tfidf, item))


@transformed.register
def _(features: CentredEncoder, item: Text) -> Value:
    return _unit(_encoded(features.model, item, words_read_by(features.model)) - features.centre)


@transformed.register
def _(features: Encoder, item: Text) -> Value:
    return _unit(_encoded(features.model, item, None) - features.centre)


@transformed.register
def _(features: SideBySide, item: Text) -> Value:
    words = transformed(features.words, item)
    return (
        words
        if features.encoder is None
        else item.graph.joined(WORDS_WEIGHT * words, transformed(features.encoder, item))
    )


@transformed.register
def _(features: Chain, item: Any) -> Value:
    return transformed(features.columns, transformed(features.reducer, item).cast(DOUBLE))


@transformed.register
def _(features: Numeric, item: Value) -> Value:
    graph = item.graph
    scores = graph.Min(
        graph.Max((item - features.mean) / features.scale.astype(float), features.lowest), features.highest
    )
    return graph.Where(_is_missing(item), 0.0, scores).cast(FLOAT)


@transformed.register
def _(features: Bins, item: Value) -> Value:
    bins = (item.shaped(-1, 1) > features.edges.astype(float)).cast(INT).sum(1)
    return item.graph.Where(_is_missing(item), MISSING, bins)


@transformed.register
def _(features: Fields, item: dict) -> Value:
    blocks = [_block(column, item[name]) for name, column in features.columns.items()]
    return blocks[0].graph.joined(*blocks)


def _block(column: dict[str, Any], cell: Any) -> Value:
    graph = cell.graph
    if column["role"] == "text":
        return TEXT_LENGTH * transformed(column["words"], cell)
    if column["role"] == "category":
        places = {category: place for place, category in enumerate(column["categories"].tolist())}
        known = {hashed_whole(it): places.get(category_of(it), -1) for it in map(as_text, {*cell.examples, ""})}
        return (
            cell.whole()
            .looked_up({key: it for key, it in known.items() if it >= 0})
            .equals(np.arange(len(places)))
            .cast(FLOAT)
        )
    numbers = _moment(cell, column["day_first"]) if column["role"] == "date" else cell
    first, is_missing = numbers[:1], _is_missing(numbers)
    scores = graph.Clip(transformed(column["scale"], first), np.float32(-WIDEST_SCORE), np.float32(WIDEST_SCORE))
    rest = graph.Where(is_missing, 0.0, numbers)[1:].cast(FLOAT)
    return graph.joined(scores, rest, is_missing[: int(column["has_gaps"])].cast(FLOAT))


def _moment(cell: Text, day_first: bool) -> Value:
    """It reads dates that are written in digits, with the year first or third."""
    graph, options = cell.graph, {"mark": 0, "mincharnum": 1, "pad_value": "0", "tokenexp": "[0-9]{1,4}"}
    digits = graph.Tokenizer(graph.StringConcat(cell.value, [" 0 0 0 0 0 0"]), domain="com.microsoft", **options)
    parts = digits.shaped(-1).cast(INT)
    order = graph.Where(parts[:1] > 31, [0, 1, 2], [2, 1, 0] if day_first else [2, 0, 1])
    year, month, day = (parts[order][place : place + 1] for place in range(3))
    is_date, month = (month > 0) & (month < 13) & (day > 0), graph.Min(month, 12)
    year = graph.Where(year < 100, year + 2000, year)
    leaps = year - (month < 3).cast(INT)
    days = 365 * year + leaps / 4 - leaps / 100 + leaps / 400 + graph.constant(DAYS_BEFORE_MONTH)[month] + day - 719_528
    weekday, seconds = (days + 3) % 7, days * 86_400 + (parts[3:6] * np.array([3_600, 60, 1])).sum()
    turns = (graph.joined(month - 1, weekday, parts[3:4]).cast(DOUBLE) * (2 * math.pi / np.array([12, 7, 24]))).cast(
        FLOAT
    )
    circles = graph.Concat(graph.Sin(turns).shaped(-1, 1), graph.Cos(turns).shaped(-1, 1), axis=1).shaped(-1) / 2
    moment = graph.joined(seconds.cast(DOUBLE), (weekday >= 5).cast(DOUBLE), circles.cast(DOUBLE))
    return graph.Where(is_date, moment, math.nan)


def _projected(features: Lsa, terms: Sparse) -> Value:
    graph, (columns, values) = terms.columns.graph, terms
    if features.directed is not None:
        places = columns.looked_up({column: place for place, column in enumerate(features.directed.tolist())})
        columns, values = places.where(places >= 0), values.where(places >= 0)
    scores = times(Sparse(columns, values), features.directions) - features.centre.astype(np.float32)
    counted = terms.columns + 1
    signature = graph.CumSum(graph.joined([0], counted * counted * counted), 0)[-1:]
    was_fitted = signature.looked_up(dict.fromkeys(features.signatures.tolist(), 1)) > 0
    return _unit(graph.Where(was_fitted, scores * features.kept, scores))


def times(row: Value | Sparse, weight: Any) -> Value:
    if not isinstance(row, Sparse):
        return row.cast(FLOAT) @ weight
    return (row.columns.graph.constant(weight)[row.columns].cast(FLOAT) * row.values.shaped(-1, 1)).sum()


def _encoded(model: SentenceModel, item: Text, words: int | None) -> Value:
    if model.is_static or not (quantised := model.quick()):
        raise unsupported("This encoder", "Save a light model, or a .aal file.")
    ids = item.word_pieces(model.network.tokenizer, model.prefix, model.max_tokens, words)
    return item.graph.inlined(onnx.load(quantised.path), ids).shaped(-1)


def _distinct(numbers: Value) -> Value:
    found = numbers.graph.Unique(numbers.graph.joined([-1], numbers))
    return found[1:]


def _unit(vector: Value) -> Value:
    return vector / vector.graph.Max(vector.graph.Sqrt((vector * vector).sum()), np.float32(1e-6))


def _is_missing(numbers: Value) -> Value:
    return numbers.graph.IsNaN(numbers) | numbers.graph.IsInf(numbers)
