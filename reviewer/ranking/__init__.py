"""The order of the queue, with the labels that are most likely wrong first, and the filters that narrow it."""
