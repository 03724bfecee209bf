"""The photos' files: where they are, how they are shown, and whether they are sound. They are only ever read."""
