"""Working out what a table's columns mean, and parsing its rows accordingly."""
