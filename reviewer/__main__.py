"""`python -m reviewer`, the same as `reviewer`."""

from reviewer.cli import main

main()
