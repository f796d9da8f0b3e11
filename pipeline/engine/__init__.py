"""The runner: the only code that knows Dask. It knows nothing of squares."""
