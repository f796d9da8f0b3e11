"""The engine runs jobs and verifies their runs. It is the only code that knows Dask.

`run.run_job` gives a job's units to an executor, and their rows to the store or to the caller. `rounds.run_rounds` does
so for a job whose plan grows.
"""
