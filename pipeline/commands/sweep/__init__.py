"""The command `sweep`, which runs and classifies every Loubère walk of a family."""
