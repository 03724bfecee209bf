"""Crop Reviewer: check machine labels on crop-disease photos. Only the names listed here are public."""

from reviewer.errors import ReviewerError
from reviewer.project import Project, open, sample

__all__ = ["Project", "ReviewerError", "open", "sample"]
