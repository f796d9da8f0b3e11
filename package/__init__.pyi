from .core import *  # noqa: F403
from .pipeline import *  # noqa: F403

__version__: str
