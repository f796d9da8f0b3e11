"""Turns Ctrl-C, SIGTERM and SIGHUP into a KeyboardInterrupt that no library can swallow or replace."""

import os
import signal
import sys
import time
from threading import Timer
from types import FrameType

# A script's background job starts with SIGINT ignored, and batch systems send SIGTERM before they kill a job.
_SIGNALS = (signal.SIGINT, signal.SIGTERM)
_RETRY_SECONDS = 0.05
_HANGUP_SECONDS = 5  # a SIGTERM this soon after a SIGHUP is part of the same logout


def discard_output(descriptor: int) -> None:
    """Points a file descriptor at the null device, so that writes to it stop failing."""
    with open(os.devnull, "wb") as null:
        os.dup2(null.fileno(), descriptor)


def _is_importing(frame: FrameType | None) -> bool:
    while frame and not frame.f_code.co_filename.startswith("<frozen importlib"):
        frame = frame.f_back
    return frame is not None


class Interrupts:
    """Installs the signal handlers. `received` says whether a signal has arrived."""

    def __init__(self) -> None:
        self.received = False
        sys.unraisablehook = self._resend_if_swallowed
        self._terminals = [descriptor for descriptor in (1, 2) if os.isatty(descriptor)]  # false after a hangup
        self._hung_up_at = float("-inf")
        self._handlers = dict.fromkeys(_SIGNALS, self._raise)
        if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # nohup ignores it
            self._handlers[signal.SIGHUP] = self._hang_up
        for number, handler in self._handlers.items():
            signal.signal(number, handler)

    def exit_on_signal(self) -> None:
        """Makes any later signal end the process at once. Call it when there is nothing left to save."""
        for number in self._handlers:
            signal.signal(number, lambda number, frame: os._exit(130))

    def _hang_up(self, number: int, frame: FrameType | None) -> None:
        """The shell and the kernel each send a SIGHUP, and the second must not interrupt the clean-up."""
        self._hung_up_at = time.monotonic()
        for descriptor in self._terminals:
            discard_output(descriptor)
        if not self.received:
            self._raise(number, frame)

    def _raise(self, number: int, frame: FrameType | None) -> None:
        if number == signal.SIGTERM and self.received and time.monotonic() - self._hung_up_at < _HANGUP_SECONDS:
            return
        self.received = True
        if not _is_importing(frame):
            raise KeyboardInterrupt
        self._resend()  # retry later, since an interrupted import may fail in any way, or ignore the interrupt

    def _resend_if_swallowed(self, unraisable: "sys.UnraisableHookArgs") -> None:
        """Python discards an exception that is raised in a destructor, or in one of the compiler's callbacks."""
        if unraisable.exc_type is KeyboardInterrupt:
            self._resend()
        elif not self.received:
            sys.__unraisablehook__(unraisable)

    def _resend(self) -> None:
        timer = Timer(_RETRY_SECONDS, signal.raise_signal, [signal.SIGINT])
        timer.daemon = True
        timer.start()
