"""One call for a whole cross-validation."""
