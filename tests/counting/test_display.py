import io

import numpy as np
import pytest

import foldwise as fw

HOSTILE = ["<script>alert(1)</script>", r"$\broken{$", "line\nbreak\x1b[2J"]


def test_text():
    assert str(fw.ConfusionMatrix([[1500, 500], [0, 0]], ["N", "Y"])).splitlines() == [
        "Confusion matrix (classes: 2, rows: 2,000, accuracy: 0.750)",
        r"true \ predicted      N      Y  recall",
        "N                 1,500    500   0.750",
        "Y                     0      0       -",
        "precision         1.000  0.000",
    ]


def test_many_classes_and_keys_fit_a_screen():
    labels = np.arange(1000)
    for value in (fw.confusion(labels, labels), fw.confusion_by(labels, labels % 2, labels % 2)):
        lines = str(value).splitlines()
        assert "1,000" in lines[0]
        assert any(line.startswith("999") for line in lines)
        assert len(lines) < 15
        assert max(map(len, lines)) < 100


def test_labels_stay_text():
    for value in (fw.confusion(HOSTILE, HOSTILE), fw.confusion_by(HOSTILE, [0] * 3, [0] * 3)):
        assert "<script" not in value._repr_html_()
        assert "&lt;script&gt;" in value._repr_html_()
        assert "\x1b" not in str(value)
        assert r"line\nbreak" in str(value)


def test_frames():
    pytest.importorskip("pandas")
    frame = fw.confusion(["a", "b", "b"], ["a", "a", "a"]).to_frame()
    assert (frame.index.name, frame.columns.name) == ("true", "predicted")
    assert frame.loc["b", "a"] == 2
    frame = fw.confusion_by([7, 8, 8], ["a", "b", "b"], ["a", "a", "a"]).to_frame()
    assert frame.loc[(8, "b"), "a"] == 2


@pytest.mark.parametrize("labels", [HOSTILE, list(range(1000))])
def test_plot(labels):
    figure = pytest.importorskip("matplotlib.figure").Figure()
    ax = figure.subplots()
    assert fw.confusion(labels, labels).plot(ax) is ax
    figure.savefig(io.BytesIO())
    assert ax.get_yticklabels()[0].get_text() == str(min(labels))
    assert ax.images[0].get_array().diagonal().min() == 1


def test_thirty_slices_print_whole_with_precision_and_recall():
    stack = fw.ConfusionStack([[[5, 1], [2, 3]]] * 30, ["no", "yes"], range(30))
    caption, headings, *rows = str(stack).splitlines()
    assert caption.endswith("positive: yes)")
    assert headings.split()[-2:] == ["precision", "recall"]
    assert [row.split()[0] for row in rows] == [str(key) for key in range(30)]
    assert rows[-1].split()[-2:] == ["0.750", "0.600"]


@pytest.mark.parametrize("n_classes", [21, 40])
def test_the_plot_names_every_class_without_overlap(n_classes):
    figure = pytest.importorskip("matplotlib.figure").Figure(layout="constrained")
    names = [f"class {number:02}" for number in range(n_classes)]
    ax = fw.confusion(names, names).plot(figure.subplots())
    figure.draw_without_rendering()
    for texts in ax.get_xticklabels(), ax.get_yticklabels():
        assert [text.get_text() for text in texts] == names
        assert not texts[0].get_window_extent().overlaps(texts[1].get_window_extent())


@pytest.mark.parametrize(
    ("normalize", "texts"),
    [
        ("true", ["0.75", "0.25", "-", "-"]),
        ("pred", ["1.00", "1.00", "0", "0"]),
        ("all", ["0.75", "0.25", "0", "0"]),
    ],
)
def test_the_plot_shows_shares(normalize, texts):
    ax = pytest.importorskip("matplotlib.figure").Figure().subplots()
    matrix = fw.ConfusionMatrix([[3, 1], [0, 0]], [0, 1])
    assert [text.get_text() for text in matrix.plot(ax, normalize=normalize).texts] == texts
    with pytest.raises(ValueError, match="normalize"):
        matrix.plot(ax, normalize="rows")


@pytest.mark.parametrize("padding", [15, 80])
def test_long_labels_and_keys_print_distinctly(padding):
    names = [f"{'a' * padding}{rate}{'z' * padding}" for rate in ("0.01", "0.10")]
    for value in fw.confusion(names, names), fw.confusion_by(names, [0, 1], [0, 1]):
        assert all(name in str(value) for name in names)


def test_times_print_without_trailing_zeros():
    hours = np.array(["2024-01-01T01", "2024-01-01T02"], "M8[ns]")
    rows = str(fw.confusion_by(hours, [0, 1], [0, 1])).splitlines()[2:]
    assert [row.split()[0] for row in rows] == ["2024-01-01T01:00", "2024-01-01T02:00"]
