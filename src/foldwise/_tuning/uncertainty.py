"""Thresholds of intervals and comparisons."""

# A metric that hangs on a class is refused if the class has fewer rows. Set by
# benchmarks/honesty.py, "small classes".
MIN_CLASS_ROWS = 5

# The same for comparisons.
MIN_COMPARED_CLASS_ROWS = 10

# Fewer groups than this, counted as (sum of sizes)^2 / (sum of squared sizes), are refused.
MIN_EFFECTIVE_GROUPS = 5

# How much of an imagined row each bound allows for. For a single rate, 1 would give the bounds of
# Clopper and Pearson.
EVIDENCE_POWER = 1.5

FEW_HOLDERS = 7

# Outcomes are counted for every pair of a group and a class, and not only for the pairs that occur,
# up to this many pairs for each row. Exercised by the benchmark row "interval, F1, 10k groups".
DENSE_PAIRS_PER_ROW = 1

# From this many rows on, the scores of two models are ordered on a thread each.
MODEL_THREAD_ROWS = 20_000
