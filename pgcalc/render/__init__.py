"""Output in each format. Nothing here does arithmetic."""
