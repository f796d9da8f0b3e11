"""The special kinds of seed, and the search for them. docs/kinds.md explains both."""
