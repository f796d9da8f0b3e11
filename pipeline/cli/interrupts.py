"""Turns Ctrl-C, SIGTERM and SIGHUP into a KeyboardInterrupt that always arrives, and arrives as itself."""

import os
import signal
import sys
import time
from threading import Timer
from types import FrameType

# A script's background job would ignore the first, and batch systems warn with the second.
_SIGNALS = (signal.SIGINT, signal.SIGTERM)
_RETRY_SECONDS = 0.05
_HANGUP_SECONDS = 5  # a session that ends may send SIGTERM along with SIGHUP, and the two are one interrupt


def discard_output(descriptor: int) -> None:
    """Points a file descriptor at the null device, so that writes to it stop failing."""
    with open(os.devnull, "wb") as null:
        os.dup2(null.fileno(), descriptor)


def _is_importing(frame: FrameType | None) -> bool:
    while frame and not frame.f_code.co_filename.startswith("<frozen importlib"):
        frame = frame.f_back
    return frame is not None


class Interrupts:
    def __init__(self) -> None:
        self.has_come = False
        sys.unraisablehook = self._resend_if_swallowed
        self._terminals = [descriptor for descriptor in (1, 2) if os.isatty(descriptor)]  # a dead one is no tty
        self._hung_up_at = float("-inf")
        self._handlers = dict.fromkeys(_SIGNALS, self._raise)
        if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # nohup ignores it
            self._handlers[signal.SIGHUP] = self._hang_up
        for stop, handler in self._handlers.items():
            signal.signal(stop, handler)

    def work_is_over(self) -> None:
        """From here on a signal just ends the process: there is nothing left to save."""
        for stop in self._handlers:
            signal.signal(stop, lambda number, frame: os._exit(130))

    def _hang_up(self, number: int, frame: FrameType | None) -> None:
        """The shell and the kernel each send a SIGHUP, and the second must not interrupt the clean-up."""
        self._hung_up_at = time.monotonic()
        for descriptor in self._terminals:
            discard_output(descriptor)
        if not self.has_come:
            self._raise(number, frame)

    def _raise(self, number: int, frame: FrameType | None) -> None:
        if number == signal.SIGTERM and self.has_come and time.monotonic() - self._hung_up_at < _HANGUP_SECONDS:
            return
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
