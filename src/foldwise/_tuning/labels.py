"""Thresholds for reading, encoding and counting labels."""

# The fewest rows that repay a thread in one cheap pass over a column. Exercised by the
# "confusion_matrix, 10M ..." rows, and by the counting sweep at a million rows.
LABEL_GRAIN = 400_000

# How many rows of each column a guess of the classes looks at, and the size up to which it looks at
# them all. Exercised by the counting sweep's "sorted" and "one class at 99.9%" cases.
GUESS_ROWS = 256
GUESS_ALL_ROWS = 4096

# Whole numbers are tallied, and not hashed, if their range has at most this many values for each
# row, beyond an allowance. Exercised by "confusion_by, 1M rows" and the splitters' group rows.
TALLY_CELLS_PER_ROW = 2
TALLY_FREE_CELLS = 1024

# A tally wider than this leaves the cache, so counting first checks whether the classes are few.
# Exercised by the counting sweep's "wide ids" cases.
TALLY_CACHED_CELLS = 2**20

# Counting hashes wide numbers twice, and stores nothing, up to this many classes if they have this
# many rows each. Otherwise it hashes once and stores the codes. Exercised by the "wide ids" cases.
REHASHED_CLASSES = 2**15
REHASHED_ROWS_PER_CLASS = 256

# Up to this many classes, one matrix is faster to fill than three counts for each class. Exercised
# by the counting sweep's "45 classes" and "300 classes" cases.
OUTCOME_MATRIX_CLASSES = 128

# Counting may set aside this many cells for classes that turn out not to occur, and this many codes
# when each group multiplies them. Exercised by "10M int32, 1,000 classes" and "confusion_by".
SPARE_CELLS = 2**21
SPARE_GROUPED_CLASSES = 32

# The bytes of each column that repay a thread when rows are only compared. Exercised by the
# counting sweep's accuracy_score cases.
MATCHING_GRAIN_BYTES = 2**21

# The scores that repay a thread in the search for each row's highest. Set by the "logits" rows.
WINNER_GRAIN_SCORES = 1_600_000
