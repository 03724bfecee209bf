"""A project's files, before any is opened as a project: its settings, its backups, and where its database is."""
