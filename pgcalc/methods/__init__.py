"""The mathematics: policies, signals and the update that joins them."""
