"""Turns what users hold into arrays that the kernels can read, or says why it cannot."""
