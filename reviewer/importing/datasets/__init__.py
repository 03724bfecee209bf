"""What the rows of particular datasets and tools mean."""
