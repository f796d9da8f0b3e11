"""The command line. Each command parses its arguments, calls one function, and prints the result."""

import gc
import sys

from .interrupts import Interrupts, discard_output


def main() -> None:
    """Runs the program, prints any error as one line, and exits with its status."""
    interrupts = Interrupts()  # before any slow import, so that an early Ctrl-C also exits cleanly
    gc.set_threshold(50_000)  # with the default threshold, garbage collection takes a fifth of the import time
    try:
        from .program import run_program

        status, line = run_program(interrupts)
        interrupts.exit_on_signal()
    except KeyboardInterrupt:
        status, line = 130, "interrupted"
    if line:
        try:
            print("magicseeds:", " ".join(line.split()), file=sys.stderr)
        except OSError:  # the pipe is closed, as `tee`'s is after a hangup, but the exit status still matters
            discard_output(sys.stderr.fileno())
            status = 130 if interrupts.received else status  # click's own failed write hid the interrupt
    gc.freeze()  # skips the final garbage collection, which takes a third of a second
    sys.exit(status)
