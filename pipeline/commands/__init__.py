"""One module or package for each command, with its public function, job, result and report."""
