"""Exports for training, and the project's contents as plain tables. `pipeline` is where an export starts."""
