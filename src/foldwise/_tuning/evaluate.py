"""Thresholds of `evaluate` and the Dask layer."""

# How many chunks' matrices or ranges one task merges. They are small, so fewer tasks are better.
# The labels of benchmarks/dask_scale.py exercise it.
DASK_FAN_IN = 16

# The same for score counts, which take megabytes each and all wait in memory for their merge.
# Set by the peak memory of the AUC in benchmarks/dask_scale.py.
DASK_SCORES_FAN_IN = 4

# The runs that the test rows of folds in time are cut into, if the times allow. Fewer runs allow
# for a longer memory, and widen the bounds. Twenty is the fewest groups whose coverage is
# simulated. tests/evaluation/test_evaluation_results.py exercises it.
TIME_PERIODS = 20
