"""Thresholds of the losses and of scaling."""

# Cells in a thread's chunk of a loss. It fixes the order of float sums, so a change moves the last
# bits of every loss. The `mean_squared_error` and `log_loss` rows of 10M exercise it.
LOSS_SUM_CELLS = 1 << 18

# A readable matrix of up to this many cells gets its bounds from one kernel call, without tiles or
# threads. The `MinMaxScaler.fit` rows exercise both sides.
BOUNDS_UNTILED_CELLS = 1 << 21

# The same for moments, which cost twice as much for each cell. It fixes the order of float sums, as
# the sizes of tiles do. The `StandardScaler.fit` rows exercise both sides.
MOMENTS_UNTILED_CELLS = 1 << 20

# The fewest rows of a tile for each fold, so that merging the folds' bounds costs less than finding
# them. The `scaled_folds` rows exercise it.
BOUNDS_ROWS_PER_GROUP = 16

# Past this many columns, `minmax_scale` of a table that is wider than tall plans one band at a
# time, since a plan takes 64 bytes a column. The sweep's `minmax_scale` with `axis=1` exercises it.
WHOLE_PLAN_COLUMNS = 1 << 12
