"""Long work: its stored record, the runner, the worker process and progress."""
