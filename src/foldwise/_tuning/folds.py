"""Thresholds for making folds and taking rows."""

# The fewest keys that repay a thread, and how many are converted at a time so that they stay in
# the cache. Row: "fold_ids_by_key, 10M int64".
KEY_GRAIN = 1 << 18
KEY_BLOCK = 1 << 16

# The cells of a dense indicator matrix that one thread reads at a time. Row: "balance=labels".
INDICATOR_GRAIN = 1 << 18

# The fewest fold ids that repay a thread in listing a fold's rows. Row: "KFold, shuffled, 10M".
SELECT_GRAIN = 1 << 18

# The swaps that one thread draws while another applies those before. Row: "permutation, 10M".
SHUFFLE_GRAIN = 1 << 18

# The swaps that are drawn between two checks for Ctrl-C. Row: "assign_folds, 10M, ids only".
DRAW_BLOCK = 1 << 22

# Above this many rows, shuffling uint32 and widening it afterwards beats shuffling int64. Sweep:
# "ShuffleSplit, seeded".
NARROW_PERMUTATION_ROWS = 1 << 16

# The fewest items that repay a thread in a plain copy. Sweep: "train_test_split, in order".
COPY_GRAIN = 1 << 18

# The fewest bytes of chosen rows that repay a thread, where a narrower row counts as the second
# figure, since it still costs a cache miss. Row: "train_test_split, 1M x 50", and its sweep.
TAKE_GRAIN_BYTES = 1 << 21
TAKE_LEAST_ROW_BYTES = 32

# The fewest times that repay a thread, and the most edges between stretches for which comparing
# with each beats a binary search. Sweep: "time_folds".
TIME_GRAIN = 1 << 16
TIME_COMPARED_EDGES = 32
