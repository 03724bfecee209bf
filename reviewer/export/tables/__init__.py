"""The project's contents as plain tables, for DataFrames and CSV on standard output."""
