"""Crop Reviewer's storage: the schema, its migrations and a query module per subject. Private to the product."""

from sqlalchemy import Connection

from reviewer_db.engine import Database
from reviewer_db.errors import StorageError

__all__ = ["Connection", "Database", "StorageError"]
