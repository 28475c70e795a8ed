"""The theorem on a small MDP, what a baseline does, and the derivations."""
