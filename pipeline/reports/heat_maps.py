"""The heat maps of a sweep."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.patches import Patch

from .figures import BLUE, INK, PALE, SAND, embedded, new_figure

UNSWEPT = -1
MOST_MARKED = 25  # cells along a side; smaller cells go by lightness alone
MAPS_IN_A_ROW = 3
_LOOKS = (("magic", BLUE, "o"), ("semi-magic", SAND, "x"), ("not magic", "#a9b2bb", "_"), ("incomplete", "#f3f5f7", ""))
_MARK_NAMES = {"o": " (dot)", "x": " (cross)", "_": " (dash)", "": ""}


def _label(axes: Axes, across: np.ndarray, down: np.ndarray) -> None:
    for axis, values in ((axes.xaxis, across), (axes.yaxis, down)):
        places = np.arange(0, len(values), -(-len(values) // 8))
        axis.set_ticks(places, values[places], size=8)


def verdict_figure(order: int, values: dict[str, np.ndarray], verdicts: np.ndarray) -> str:
    """One dx × dy map for each jump and start, with the starts of a jump side by side."""
    figure = new_figure(2.9)
    panels = [(s, j) for j in range(len(values["jump"])) for s in range(len(values["start"]))]
    side = max(verdicts.shape[2:])
    for axes, (s, j) in zip(figure.subplots(1, len(panels), squeeze=False)[0], panels, strict=True):
        grid = verdicts[s, j].T
        colours = ListedColormap([colour for _, colour, _ in _LOOKS])
        axes.imshow(
            np.ma.masked_equal(grid, UNSWEPT), cmap=colours, vmin=0, vmax=3, origin="lower", interpolation="nearest"
        )
        handles = []
        for verdict, (name, colour, mark) in enumerate(_LOOKS):
            ink = "white" if verdict == 0 else INK
            if mark and side <= MOST_MARKED:
                axes.scatter(
                    *np.nonzero(grid == verdict)[::-1], s=min(45 / side, 8) ** 2, marker=mark, c=ink, linewidths=0.8
                )
            if (verdicts == verdict).any():
                label = name + _MARK_NAMES[mark] if side <= MOST_MARKED else name
                handles.append(Patch(facecolor=colour, edgecolor=INK, label=label))
        _label(axes, values["dx"], values["dy"])
        axes.set_title(f"{values['start'][s]}, {values['jump'][j]} jump: {np.sum(grid == 0):,} magic", size=9)
        axes.set(xlabel="dx", ylabel="dy" if (s, j) == (0, 0) else "")
    figure.suptitle(f"Order {order}", x=0.01, ha="left", weight="bold")
    figure.legend(handles=handles, loc="outside upper right", ncols=len(handles), frameon=False, fontsize=9)
    return embedded(figure)


def share_figure(by_step: dict[int, np.ndarray]) -> list[str]:
    """For each order, the share of each step's walks that are magic."""
    images, orders = [], list(by_step)
    for first in range(0, len(orders), MAPS_IN_A_ROW):
        figure = new_figure(2.9)
        for place, order in enumerate(orders[first : first + MAPS_IN_A_ROW], 1):
            axes = figure.add_subplot(1, MAPS_IN_A_ROW, place)
            walks, magic = by_step[order].reshape(2, order, order)
            share = np.ma.masked_where(walks == 0, 100 * magic / np.maximum(walks, 1))
            image = axes.imshow(share, cmap="Blues", vmin=0, vmax=share.max() or 100, interpolation="nearest")
            _label(axes, np.arange(order), np.arange(order))
            axes.set(xlabel="step_col", ylabel="step_row", facecolor=PALE)
            title = f"Order {order}" if magic.any() else f"Order {order}: none is magic"
            axes.set_title(title, size=10, weight="bold")
            figure.colorbar(image, label="% magic", shrink=0.75)
        images.append(embedded(figure))
    return images
