"""Who may use the app. Accounts guard the app alone: whoever can read the project's folder can do anything."""
