"""The command `magic`."""
