"""The jobs that count seeds: one for each method."""
