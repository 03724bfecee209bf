"""The methods of `Project`, a module for each section of the manual."""
