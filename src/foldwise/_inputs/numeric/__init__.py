"""Tables, scores and weights."""
