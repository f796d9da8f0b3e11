"""The command line: it parses, calls one function of the Python API, and prints."""

import gc
import sys

from .interrupts import Interrupts, discard_output


def main() -> None:
    interrupts = Interrupts()  # before any slow import, so that even an early Ctrl-C is a clean one
    gc.set_threshold(50_000)  # by default, collecting takes a fifth of the time of our imports
    try:
        from .program import run_program

        status, line = run_program(interrupts)
        interrupts.work_is_over()
    except KeyboardInterrupt:
        status, line = 130, "interrupted"
    if line:
        try:
            print("magicseeds:", " ".join(line.split()), file=sys.stderr)
        except OSError:  # the reader is gone, as `tee` is after a hangup, but the exit status still counts
            discard_output(sys.stderr.fileno())
            status = 130 if interrupts.has_come else status  # click's own write has failed too, and hid the interrupt
    gc.freeze()  # spares the interpreter a last collection, of a third of a second
    sys.exit(status)
