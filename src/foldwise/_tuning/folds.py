"""Thresholds for making folds and taking rows."""

# The fewest keys that repay a thread, and how many are converted at a time so that they stay in
# the cache. Row: "fold_ids_by_key, 10M int64".
KEY_GRAIN = 1 << 18
KEY_BLOCK = 1 << 16
