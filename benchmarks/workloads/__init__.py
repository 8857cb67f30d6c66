"""Each module lists the rows of one part of the table in `WORKLOADS`."""
