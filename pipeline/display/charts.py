"""What all figures share. They differ in lightness and in marks, so that none needs colour vision."""

import base64
import io

from matplotlib import colormaps
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

INK, BLUE, SAND, PALE = "#1b1f24", "#123a63", "#e0a030", "#d5dbe1"
PAGE_INCHES = 9.0


def new_figure(height: float, width: float = PAGE_INCHES) -> Figure:
    return Figure((width, height), layout="constrained")


def embedded(figure: Figure) -> str:
    """The figure as an address that needs no network."""
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=140, metadata={"Software": None})
    return "data:image/png;base64," + base64.b64encode(image.getvalue()).decode()


def symbol_style(value: int, least: int, most: int) -> str:
    """The colours of a cell. Greater values are lighter, and the digits always stand out."""
    share = (value - least) / max(most - least, 1)
    return f"background: {to_hex(colormaps['cividis'](share))}; color: {'white' if share < 0.47 else 'black'}"
