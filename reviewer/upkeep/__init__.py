"""Looking after a project that is open: checking its database, and moving it to PostgreSQL."""
