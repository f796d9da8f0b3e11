"""The store: the only code that knows the layout of a run. Totals come from what it holds."""
