"""How far the sources agree with the experts, and the experts with each other."""
