"""How far the sources agree with the experts."""
