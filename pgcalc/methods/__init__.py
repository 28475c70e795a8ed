"""The mathematics. It works frozen plans, and knows nothing of givens, flags or advice."""
