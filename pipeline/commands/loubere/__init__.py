"""The command `loubere`, which walks one square and explains the outcome."""
