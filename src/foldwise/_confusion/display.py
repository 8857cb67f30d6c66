"""Tables for people to read, as text and as HTML."""

from collections.abc import Callable, Sequence
from html import escape
from math import isnan
from typing import Any, NamedTuple

from foldwise._confusion.counts import Counts
from foldwise._inputs.arrays import Array

GAP = "..."

_MAX_ENTRIES = 12
_MAX_LABEL_LENGTH = 24

HEADLINES: dict[str, Callable[[Counts[Any]], Any]] = {
    "accuracy": Counts.accuracy,
    "balanced accuracy": Counts.balanced_accuracy,
    "macro F1": lambda counts: counts.f1(average="macro"),
    "MCC": Counts.mcc,
}


class Table(NamedTuple):
    """The first row and the first column are headings."""

    caption: str
    rows: list[list[str]]


def as_text(table: Table) -> str:
    widths = [max(map(len, column)) for column in zip(*table.rows, strict=True)]
    lines = [
        "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]).rstrip()
        for row in table.rows
    ]
    return "\n".join([table.caption, *lines])


def as_html(table: Table) -> str:
    def cells(tag: str, texts: Sequence[str]) -> str:
        return "".join(f"<{tag}>{escape(text)}</{tag}>" for text in texts)

    head = "".join(f"<tr>{cells('th', row)}</tr>" for row in table.rows[:1])
    body = "".join(
        f"<tr>{cells('th', row[:1])}{cells('td', row[1:])}</tr>" for row in table.rows[1:]
    )
    # Notebooks would otherwise typeset what stands between two dollar signs in a label.
    return (
        '<table class="tex2jax_ignore mathjax_ignore" style="text-align: right">'
        f"<caption>{escape(table.caption)}</caption>"
        f"<thead>{head}</thead><tbody>{body}</tbody></table>"
    )


def matrix_table(matrix: Counts[float]) -> Table:
    counts, labels = matrix.counts, matrix.labels
    if not len(labels):
        return Table("Confusion matrix of no rows", [])
    places, recall, precision = shown(len(labels)), matrix.recall(), matrix.precision()

    def across(values: Array, to_text: Callable[[Any], str]) -> list[str]:
        return [GAP if place is None else to_text(values[place]) for place in places]

    rows = [["true \\ predicted", *across(labels, label_text), "recall"]]
    for place in places:
        if place is None:
            rows.append([GAP] * len(rows[0]))
        else:
            cells = across(counts[place], count_text)
            rows.append([label_text(labels[place]), *cells, score_text(recall[place])])
    rows.append(["precision", *across(precision, score_text), ""])
    size = f"{'total weight' if matrix.weighted else 'rows'}: {count_text(counts.sum())}"
    accuracy = score_text(matrix.accuracy())
    return Table(f"Confusion matrix (classes: {len(labels):,}, {size}, accuracy: {accuracy})", rows)


def stack_table(keys: Array, n_classes: int, matrix_at: Callable[[int], Counts[float]]) -> Table:
    def describe(place: int) -> list[str]:
        matrix = matrix_at(place)
        headlines = [score_text(headline(matrix)) for headline in HEADLINES.values()]
        return [label_text(keys[place]), count_text(matrix.counts.sum()), *headlines]

    caption = f"Confusion stack (matrices: {len(keys):,}, classes: {n_classes:,})"
    return listing(caption, ["key", "total", *HEADLINES], len(keys), describe)


def listing(
    caption: str, headings: list[str], n_rows: int, describe: Callable[[int], list[str]]
) -> Table:
    rows = [[GAP] * len(headings) if row is None else describe(row) for row in shown(n_rows)]
    return Table(caption, [headings, *rows])


def shown(n_entries: int) -> list[int | None]:
    """The positions that are worth showing, with None for a gap."""
    if n_entries <= _MAX_ENTRIES:
        return list(range(n_entries))
    return [*range(4), None, *range(n_entries - 4, n_entries)]


def label_text(label: Any) -> str:
    """A label on one short line, with nothing in it that a terminal would act on."""
    text = str(label)
    if not text.isprintable() or not text or text != text.strip():
        text = repr(str.__str__(text))
    if len(text) > _MAX_LABEL_LENGTH:
        kept = (_MAX_LABEL_LENGTH - len(GAP)) // 2
        return text[:kept] + GAP + text[-kept:]
    return text


def count_text(count: Any) -> str:
    return f"{count:,.6g}" if isinstance(count, float) else f"{count:,}"


def score_text(value: float) -> str:
    return "-" if isnan(value) else f"{value:.3f}"
