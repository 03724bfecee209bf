"""What a label means: the names in it, the diagnosis that it makes, and the sources that give it."""
