"""Every source's labels and every final label as NumPy arrays, indexed by photo id."""
