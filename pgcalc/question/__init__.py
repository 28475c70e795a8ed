"""Turns givens into a frozen question: every inference, default, refusal and limit, and no formula."""
