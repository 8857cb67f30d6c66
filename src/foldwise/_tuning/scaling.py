"""Thresholds of the losses and of scaling."""

# Cells in a thread's chunk of a loss. It fixes the order of float sums, so a change moves the last
# bits of every loss. The `mean_squared_error` and `log_loss` rows of 10M exercise it.
LOSS_SUM_CELLS = 1 << 18
