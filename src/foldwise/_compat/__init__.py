"""Where foldwise depends on other libraries: the hand-over, and their private names."""
