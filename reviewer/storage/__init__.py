"""A project's folder: its database, settings file and backups."""
