"""A simulated project to try the product on, made offline."""
