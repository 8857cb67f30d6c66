"""Thresholds for ranking and counting scores."""

# The fewest rows that repay a thread in one cheap pass. Benchmark: "roc_auc_score, 10M float32".
RANKING_GRAIN = 200_000

# The fewest rows that repay a thread in a sort, or in a pass that reads at random.
# Benchmark: "score_counts_by, 1M rows, 10k groups".
SORT_GRAIN = 40_000

# Few enough thresholds that a formula's temporaries stay in the cache. Sweep: "roc_curve, float64".
THRESHOLD_GRAIN = 32_000

# With max_size, the rows that are sorted at a time, which sets the memory that a thread needs.
# It fixes the order of float sums. Benchmark: "score_counts with max_size, 10M float32".
BOUNDED_CHUNK_ROWS = 1 << 20

# A sum of batches is sorted once it holds this many times the tiers of its largest part. More
# means fewer sorts and more memory. Benchmark: "score_counts, sum of 1,000 batches of 1,000".
BATCHES_GROWTH = 4

# A part's own objects take about as much memory as this many tiers.
BATCH_OVERHEAD_TIERS = 64

# From this many rows on, a table of scores is counted column by column, and not in one sort.
# Sweep: "score_counts_by_label".
COLUMN_BY_COLUMN_ROWS = 2_000

# The fewest scores that repay a thread in a check. Benchmark: "roc_auc_score, 10M float32".
CHECK_GRAIN = 400_000

# About how many scores one round of a search for thresholds looks at. Fewer take more rounds, each
# of which costs several calls to NumPy. Sweep: "ScoreCounts.calibration".
SEARCH_PROBES = 1_000
