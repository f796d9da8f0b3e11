"""Workers that run as jobs of SLURM or another batch system."""
