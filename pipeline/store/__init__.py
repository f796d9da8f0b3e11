"""The store: the only code that knows the layout of a run's folder. See docs/store.md.

A run is a **manifest**, which identifies the job, and a **table**: a subfolder with one Parquet file for each block.
Every file is **staged** under a temporary name, and then renamed into place. A bad file of ours is **quarantined**:
moved to damaged/, and never deleted.
"""
