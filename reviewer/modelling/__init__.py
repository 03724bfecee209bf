"""Running and training models on a project. Each module imports those of `reviewer_models` that need torch on use."""
