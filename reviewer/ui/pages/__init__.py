"""The app's pages: a module for each tab."""
