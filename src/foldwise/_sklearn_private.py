"""Every private name of another library that foldwise relies on, so that a move breaks one file."""
