"""One async generator of deltas for each protocol that models speak."""
