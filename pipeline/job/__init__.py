"""What a job and its result are. The engine, the store and the commands all build on this.

A job must implement only `base.Job`. It may add either interface of `mixins.py`, and a report in the registry.
"""
