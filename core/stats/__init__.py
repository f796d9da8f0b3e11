"""Random numbers, random sequences, and estimates from samples."""
