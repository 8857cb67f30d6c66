"""Listings for people to read, as text and as HTML."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from html import escape
from math import isnan
from typing import Any, NamedTuple

import numpy as np

from foldwise._confusion.keys import Keys
from foldwise._confusion.methods import MetricMethods
from foldwise._inputs.arrays import Array

GAP = "..."

# A longer listing, or a wider matrix, shows only this many entries at each of its ends.
_MAX_ROWS, _MAX_CLASSES, _AT_EACH_END = 60, 12, 4
# The characters of a label that heads one of many columns, and of any other.
_SHORT_LABEL, _LONG_LABEL = 24, 100

HEADLINES: dict[str, Callable[[MetricMethods[Any]], Any]] = {
    "accuracy": MetricMethods.accuracy,
    "balanced accuracy": MetricMethods.balanced_accuracy,
    "macro F1": lambda counts: counts.f1(average="macro"),
    "MCC": MetricMethods.mcc,
}


class Listing(NamedTuple):
    """Rows of text. The first row, and the first `n_headings` cells of each, are headings."""

    caption: str
    rows: list[list[str]]
    n_headings: int = 1


class Printable(ABC):
    """A value that prints its listings as text, and as HTML in a notebook."""

    __slots__ = ()

    @abstractmethod
    def _listings(self) -> list[Listing]: ...

    def __repr__(self) -> str:
        return "\n\n".join(map(as_text, self._listings()))

    def _repr_html_(self) -> str:
        return "".join(map(as_html, self._listings()))


def as_text(listing: Listing) -> str:
    widths = [max(map(len, column)) for column in zip(*listing.rows, strict=True)]
    n = listing.n_headings
    lines = [
        "  ".join([*map(str.ljust, row[:n], widths), *map(str.rjust, row[n:], widths[n:])]).rstrip()
        for row in listing.rows
    ]
    return "\n".join([listing.caption, *lines])


def as_html(listing: Listing) -> str:
    def cells(tag: str, texts: Sequence[str]) -> str:
        return "".join(f"<{tag}>{escape(text)}</{tag}>" for text in texts)

    rows, n = listing.rows, listing.n_headings
    head = "".join(f"<tr>{cells('th', row)}</tr>" for row in rows[:1])
    body = "".join(f"<tr>{cells('th', row[:n])}{cells('td', row[n:])}</tr>" for row in rows[1:])
    # Notebooks would otherwise typeset what stands between two dollar signs in a label.
    return (
        '<table class="tex2jax_ignore mathjax_ignore" style="text-align: right">'
        f"<caption>{escape(listing.caption)}</caption>"
        f"<thead>{head}</thead><tbody>{body}</tbody></table>"
    )


def matrix_listing(matrix: MetricMethods[float]) -> Listing:
    counts, labels = matrix.counts, matrix.labels
    if not len(labels):
        return Listing("Confusion matrix of no rows", [])
    places = shown(len(labels), _MAX_CLASSES)
    recall, precision = matrix.recall(), matrix.precision()

    def across(values: Array, to_text: Callable[[Any], str]) -> list[str]:
        return [GAP if place is None else to_text(values[place]) for place in places]

    names = label_texts(labels, places)
    rows = [["true \\ predicted", *names, "recall"]]
    for place, name in zip(places, names, strict=True):
        if place is None:
            rows.append([GAP] * len(rows[0]))
        else:
            cells = across(counts[place], count_text)
            rows.append([name, *cells, metric_text(recall[place])])
    rows.append(["precision", *across(precision, metric_text), ""])
    size = f"{'total weight' if matrix.weighted else 'rows'}: {count_text(counts.sum())}"
    accuracy = metric_text(matrix.accuracy())
    return Listing(
        f"Confusion matrix ({_classes_text(matrix)}, {size}, accuracy: {accuracy})", rows
    )


def stack_listing(
    keys: Keys, stack: MetricMethods[Array], matrix_at: Callable[[int], MetricMethods[float]]
) -> Listing:
    summary = f"matrices: {len(keys):,}, {_classes_text(stack)}"
    headlines = dict(HEADLINES)
    if len(stack.labels) - len(stack.ignored) == 2:
        code = max(set(range(len(stack.labels))) - set(stack._traits.ignored))
        summary += f", positive: {label_text(stack.labels[code])}"
        headlines["precision"] = lambda matrix: matrix.precision()[code]
        headlines["recall"] = lambda matrix: matrix.recall()[code]

    def describe(place: int) -> list[str]:
        matrix = matrix_at(place)
        texts = [metric_text(headline(matrix)) for headline in headlines.values()]
        return [count_text(matrix.counts.sum()), *texts]

    return keyed_listing(f"Confusion stack ({summary})", keys, ["total", *headlines], describe)


def keyed_listing(
    caption: str, keys: Keys, headings: list[str], describe: Callable[[int], list[str]]
) -> Listing:
    """A row for each key: its columns, and then what `describe` says of its position."""
    places = shown(len(keys))
    columns = [label_texts(column, places, _LONG_LABEL) for column in keys.columns]
    rows = [
        [*texts, *([GAP] * len(headings) if place is None else describe(place))]
        for place, *texts in zip(places, *columns, strict=True)
    ]
    return Listing(caption, [[*map(label_text, keys.headings()), *headings], *rows], len(columns))


def listing(
    caption: str, headings: list[str], n_rows: int, describe: Callable[[int], list[str]]
) -> Listing:
    """A listing of `n_rows` rows, of which only those that are shown are described."""
    rows = [[GAP] * len(headings) if row is None else describe(row) for row in shown(n_rows)]
    return Listing(caption, [headings, *rows])


def shown(n_entries: int, most: int = _MAX_ROWS) -> list[int | None]:
    """The positions that are worth showing, with None for a gap."""
    if n_entries <= most:
        return list(range(n_entries))
    return [*range(_AT_EACH_END), None, *range(n_entries - _AT_EACH_END, n_entries)]


def label_text(label: Any, longest: int | None = _LONG_LABEL) -> str:
    """A label on one line, with nothing in it that a terminal would act on."""
    text = str(label)
    if isinstance(label, np.datetime64):  # Without trailing zeros, and a month without a day.
        text = min(text, str(np.datetime_as_string(label, "auto")), key=len)
    if not text.isprintable() or not text or text != text.strip():
        text = repr(str.__str__(text))
    if longest and len(text) > longest:
        kept = (longest - len(GAP)) // 2
        return text[:kept] + GAP + text[-kept:]
    return text


def label_texts(
    labels: Array, places: Sequence[int | None], longest: int = _SHORT_LABEL
) -> list[str]:
    """The labels at `places`, shortened only if different ones still look different."""
    short, whole = (
        [GAP if place is None else label_text(labels[place], limit) for place in places]
        for limit in (longest, None)
    )
    return short if len(set(short)) == len(set(whole)) else whole


def count_text(count: Any) -> str:
    return f"{count:,.6g}" if isinstance(count, float) else f"{count:,}"


def metric_text(value: float) -> str:
    return "-" if isnan(value) else f"{value:.3f}"


def _classes_text(value: MetricMethods[Any]) -> str:
    ignored = [label_text(label) for label in value.ignored]
    text = f"classes: {len(value.labels) - len(ignored):,}"
    if ignored:
        text += f", ignored: {ignored[0] if len(ignored) == 1 else f'{len(ignored):,} more'}"
    return text
