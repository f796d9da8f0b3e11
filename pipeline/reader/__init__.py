"""The one reader of squares, for every command."""
