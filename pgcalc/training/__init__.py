"""Many seeded runs of an algorithm in a small environment."""
