"""Retries an operation on a run's folder while its error is transient, with exponential backoff and a deadline."""

import logging
import random
import time
from collections.abc import Callable
from typing import TypeVar

from ..errors import cause_of

Value = TypeVar("Value")
QUIET_SECONDS = 1.0  # a shorter wait is not worth a message
_FIRST_PAUSE, _MAX_PAUSE = 0.02, 2.0  # seconds


def retry(attempt: Callable[[], Value], is_transient: Callable[[OSError], object], seconds: float, goal: str) -> Value:
    """Returns what `attempt` does, or raises its last error after `seconds`. `goal` follows "Cannot" in the log."""
    first_failure, pause, has_warned = None, _FIRST_PAUSE, False
    while True:
        try:
            return attempt()
        except OSError as error:
            first_failure = first_failure or time.monotonic()
            waited = time.monotonic() - first_failure
            if not is_transient(error) or waited >= seconds:
                raise
            if waited >= QUIET_SECONDS and not has_warned:
                logging.getLogger("magicseeds").warning(
                    "Cannot %s (%s); retrying for up to %g s.", goal, cause_of(error), seconds
                )
                has_warned = True
        time.sleep(random.uniform(pause / 2, pause))  # the jitter keeps throttled workers from returning together
        pause = min(2 * pause, _MAX_PAUSE)
