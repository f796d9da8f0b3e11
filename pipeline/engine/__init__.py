"""The engine runs jobs and verifies their runs. It is the only code that knows Dask, and it knows nothing of squares.

`run.run_job` is the one way in. It gives a job's units to an executor, and their rows to the store or to the caller.
"""
