"""Formulas, steps, and numbers whose shown digits are certain."""
