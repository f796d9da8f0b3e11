"""The command `enumerate`, and what `analyse` shares with it."""
