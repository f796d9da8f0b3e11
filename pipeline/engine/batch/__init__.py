"""Runs Dask workers as jobs of a batch system such as SLURM.

In this package a *job* is a batch job, and a *system* is a batch system (the key `kind` of [cluster]).

- `table` validates the [cluster] table.
- `systems` holds what differs between systems.
- `script` builds a job's script.
- `commands` submits, lists and cancels jobs.
- `autoscaler` decides when to do so.
"""
