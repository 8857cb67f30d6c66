"""The parameter text that the docstrings of the label metrics share."""

from foldwise._public import shared_text

_TARGETS = """
    y_true, y_pred : array-like of shape (n_rows,), or indicator matrices (n_rows, n_labels)
        The true and the predicted label of each row, paired by position. Multilabel rows come as
        dense or sparse matrices, with 1 where a row has the column's label."""
_SAMPLE_WEIGHT = """
    sample_weight : array-like of shape (n_rows,), optional
        What each row counts for, in place of one."""
_LABELS = """
    labels : array-like, optional
        The classes to report, in order, or the positions of multilabel columns. Rows of other
        classes still count as errors. By default, all that occur, sorted."""
_AVERAGE = """
    pos_label : label, default 1
        The class that `average="binary"` reports.
    average : {"binary", "macro", "weighted", "micro", "samples"} or None
        "binary" reports `pos_label` alone, and needs at most two classes. "macro" is the mean over
        classes, "weighted" weighs that mean by their true rows, and "micro" pools their counts.
        "samples" is the mean over multilabel rows. None gives a value for each class."""
_ZERO_DIVISION = """
    zero_division : {"warn", 0, 1, nan}, default "warn"
        The value of a rate whose denominator is zero. "warn" gives 0 and a warning. Averages leave
        out NaN."""

documented = shared_text(
    targets=_TARGETS,
    single_label_targets="""
    y_true, y_pred : array-like of shape (n_rows,)
        The true and the predicted label of each row, paired by position.""",
    sample_weight=_SAMPLE_WEIGHT,
    labels=_LABELS,
    average=_AVERAGE,
    zero_division=_ZERO_DIVISION,
    rate_options=_LABELS + _AVERAGE + _SAMPLE_WEIGHT,
    rate_returns="""
    Returns
    -------
    float or ndarray
        One number or, if `average` is None, one for each class.""",
)
