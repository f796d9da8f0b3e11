"""Formatting for users: progress, numbers, tables, and the parts that HTML reports share."""
