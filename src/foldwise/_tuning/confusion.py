"""Thresholds of the confusion values and of multilabel counting."""

# The fewest cells of a stack whose metrics repay a thread. The sweep's "stack metrics" case
# exercises it.
STACK_GRAIN_CELLS = 2**16
