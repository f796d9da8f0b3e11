"""Turns Ctrl-C and SIGTERM into a KeyboardInterrupt that always arrives, and arrives as itself."""

import os
import signal
import sys
from threading import Timer
from types import FrameType

# A script's background job would ignore the first, and batch systems warn with the second.
_SIGNALS = (signal.SIGINT, signal.SIGTERM)
_RETRY_SECONDS = 0.05


def _is_importing(frame: FrameType | None) -> bool:
    while frame and not frame.f_code.co_filename.startswith("<frozen importlib"):
        frame = frame.f_back
    return frame is not None


class Interrupts:
    def __init__(self) -> None:
        self.has_come = False
        sys.unraisablehook = self._resend_if_swallowed
        for stop in _SIGNALS:
            signal.signal(stop, self._raise)

    def work_is_over(self) -> None:
        """From here on a signal just ends the process: there is nothing left to save."""
        for stop in _SIGNALS:
            signal.signal(stop, lambda number, frame: os._exit(130))

    def _raise(self, number: int, frame: FrameType | None) -> None:
        self.has_come = True
        if not _is_importing(frame):
            raise KeyboardInterrupt
        self._resend()  # a library that is interrupted while it loads may fail in any way, or carry on

    def _resend_if_swallowed(self, unraisable: "sys.UnraisableHookArgs") -> None:
        """Python drops an error that is raised in a destructor, or in one of the compiler's callbacks."""
        if unraisable.exc_type is KeyboardInterrupt:
            self._resend()
        elif not self.has_come:
            sys.__unraisablehook__(unraisable)

    def _resend(self) -> None:
        timer = Timer(_RETRY_SECONDS, signal.raise_signal, [signal.SIGINT])
        timer.daemon = True
        timer.start()
