"""Marking hand-worked answers, and setting problems to practise on."""
