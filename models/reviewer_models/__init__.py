"""Home of the code that runs models: photos in, predictions out, and no database."""
