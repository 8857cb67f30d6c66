"""Thresholds of the confusion values and of multilabel counting."""

# The fewest cells of a stack whose metrics repay a thread. The sweep's "stack metrics" case
# exercises it.
STACK_GRAIN_CELLS = 2**16

# With `labels` and `ignore`, how many other classes the ignored rows may predict before they are
# blanked out rather than counted. It bounds the matrix's size, and decides no benchmark's speed.
IGNORED_STRAY_CLASSES = 256

# The entries of multilabel rows that one chunk counts, exercised by the multilabel benchmark rows.
# It also fixes the order in which float weights are summed, so a change moves their last bits.
MULTILABEL_SUM_ITEMS = 200_000

# Weighted kappa builds a matrix for at most this many classes, and past it treats each row as a
# cell, so that memory stays linear. The sweep's "cohen_kappa_score(weights)" case exercises it.
KAPPA_MATRIX_CLASSES = 512

# With more classes than this in the data, `confusion_matrix` merges those outside `labels` before
# it counts. The sweep's "confusion_matrix(labels, normalize)" case exercises it.
UNLISTED_CLASSES = 2048
