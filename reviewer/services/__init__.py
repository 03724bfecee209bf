"""A typed function for each thing that a user can do. The app, the command line and the Python API all call these."""
