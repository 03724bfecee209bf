"""Bringing photos, labels and decisions into a project."""
