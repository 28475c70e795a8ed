"""Reads a student's working as it was written, and marks it line by line."""
