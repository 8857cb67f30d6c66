"""One call for a whole cross-validation of a classifier."""
