"""The givens, and reading them from text and files."""
