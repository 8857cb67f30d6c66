"""Every threshold that was set by measurement, each with the benchmark that set it."""
