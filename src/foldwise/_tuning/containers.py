"""Thresholds for reading containers. Sweep cases are run by `benchmarks/sweep.py --match`."""

# Up to this many rows, a frame's columns are copied in bands rather than viewed one by one.
# Exercised by the sweep's scaler cases on pandas, polars and pyarrow frames.
FRAME_TALL_ROWS = 1 << 16

# The fewest neighbouring columns of numbers that are cut out of a frame as a band. Cutting costs
# about as much as visiting a few columns. Exercised by "wide pandas, a Null column".
FRAME_NARROWEST_BAND = 4

# The cells in a band, whose copy then stays in the cache. "MinMaxScaler, wide pandas" at 3,000
# rows was as quick or quicker at 2**19 than at 2**20 and 3 * 2**20.
FRAME_BAND_CELLS = 1 << 19

# Up to this many cells a frame is copied whole, and the copy becomes the result. That is 1.6 times
# quicker than two bands on "MinMaxScaler.transform, 100 columns, pandas, mixed" at 10,000 rows.
FRAME_LONE_BAND_CELLS = 1 << 21

# From this many rows on, a column of integers past 2**53 is viewed alone, not copied in a band.
# On "MinMaxScaler, wide pandas, half long integers" and its polars and Arrow twins, that gained
# nothing at 3,000 rows and 3.6 times at 40,000.
FRAME_LONG_INTEGER_ROWS = 5000

# Below this many rows, polars copies a frame sooner than it exports it: 1.7 times at 100 rows on
# "MinMaxScaler.transform, 100 columns, polars".
POLARS_EXPORT_ROWS = 500

# The four TILE constants, and the band sizes above, also fix the order of StandardScaler's float
# sums. Changing one may change the last bits of a result, and none may depend on the thread count.

# The cells in a tile that repay a thread, and in one whose converted copy stays in the cache.
# Exercised by the scaler's benchmark rows, and its sweep cases on float16 and big-endian arrays.
TILE_CELLS = 1 << 20
COPIED_TILE_CELLS = 1 << 16

# The most columns in a tile of a row-major array, so that their bounds stay in the cache.
# Exercised by the sweep's scaler cases on wide arrays.
TILE_WIDEST = 1 << 11

# Over smaller tiles than this, threads mostly wait for the interpreter lock.
# Exercised by the sweep's scaler cases on frames.
TILE_LEAST_SHARED_CELLS = 1 << 15

# The rows that one thread hashes into a dictionary of its own: enough to repay merging it, and
# few enough that Ctrl-C is noticed. Exercised by the benchmark rows on string labels.
DICTIONARY_LEAST_GRAIN = 100_000
DICTIONARY_MOST_GRAIN = 1 << 22

# Below this many rows, asking polars for a categorical's entries costs more than hashing its text.
# Exercised by the sweep's counting cases on polars categoricals.
POLARS_ENTRIES_ROWS = 5_000

# Not a speed threshold: these chunks fix the order in which the sizes of weights are added.
WEIGHT_SUM_CHUNK = 400_000
