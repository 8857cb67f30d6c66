"""Thresholds of intervals and comparisons."""

# These were set by the simulation in benchmarks/honesty.py. Changing one changes users' answers.

# A metric that hangs on a class is refused if the class has fewer rows.
MIN_CLASS_ROWS = 5

# The same for comparisons. DeLong's test takes its variance as known, so it needs more.
MIN_COMPARED_CLASS_ROWS = 10

# Fewer groups than this, counted as (sum of sizes)^2 / (sum of squared sizes), are refused.
# The count is rounded, so that this many groups of nearly equal sizes are enough.
MIN_EFFECTIVE_GROUPS = 5

# An imagined group's rows are divided by this power of one plus the units that carry the variance.
# At 1.5, the average precision of a near-perfect model in 100 groups was 1.51 times too wide.
EVIDENCE_POWER = 1.65

# A class that is held by about this many groups or fewer may have a whole group that was missed.
# Without that allowance, the F1 of 1% of clustered positives was covered 85% of the time.
FEW_HOLDERS = 7

# A missed group may have this many times the loss of those that carry the variance. At 1, the
# Brier loss of a near-perfect model in 100 skewed groups was covered 91% of the time.
MISSED_GROUP_LOSS = 2.5

# These only decide speed.

# Outcomes are counted for every pair of a group and a class, and not only for the pairs that occur,
# up to this many pairs for each row. Exercised by the benchmark row "interval, F1".
DENSE_PAIRS_PER_ROW = 1

# From this many rows on, two models' areas are found on a thread each. Exercised by the benchmark
# rows "compare, ROC AUC".
MODEL_THREAD_ROWS = 20_000

# This fixes the order of float sums: the rows in a chunk whose outcomes are counted by group.
TALLY_SUM_ROWS = 200_000
