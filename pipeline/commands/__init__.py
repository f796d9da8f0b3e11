"""One function for each command. They check their arguments, build a job and run it."""
