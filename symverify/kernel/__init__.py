"""The checker. It replays a proof from its records, and shares with the search only the tree and the tables."""
