"""What members can be asked to do: a module for each task."""
