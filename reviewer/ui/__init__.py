"""The app: a module per page, and the routes behind the review screen."""
