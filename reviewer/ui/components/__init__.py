"""Forms and panels that the pages are built from."""
