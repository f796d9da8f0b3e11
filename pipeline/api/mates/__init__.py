"""The command `mates`."""
