"""Finding photos that are copies of one another. A "content" is a distinct file, which several photos can share."""
