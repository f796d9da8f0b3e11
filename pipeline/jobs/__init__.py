"""The jobs. A job is a frozen value that says what to compute. It knows nothing of Dask or of paths."""
