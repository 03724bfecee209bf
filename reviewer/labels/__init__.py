"""What a label means: its names, its diagnosis, and which source it starts from."""
