"""Finding photos that are copies of one another."""
