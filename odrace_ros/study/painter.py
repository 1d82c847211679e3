"""Frames as pictures. It knows nothing of where they come from."""

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import EllipseCollection, LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from odrace_ros.compiled.records import Array
from odrace_ros.results.recording import Frame
from odrace_ros.settings import PERIOD
from odrace_ros.study.style import BLUE, GREEN, GREY, INK, ORANGE, PURPLE, VERMILION

Layer = Callable[[Axes, Frame], Iterable[Artist]]
"""Adds what it draws of a frame to the axes, in metres, and returns it."""

INCHES = (4.0, 4.4)
TRAIL_FRAMES = 30
LIGHT_GLOW = (0.5, 0.25, 0.04)  # Metres: where the built-in sensors see a light, where they read half, and the lamp.
SCENERY = {
    "floor": ("patch", "#d9d9d9"),
    "light": ("light", ORANGE),
    "walls": ("obstacle", GREY),
    "item_a": ("item A", GREEN),
    "item_b": ("item B", PURPLE),
}


def discs(plot: Axes, centres: Any, radii: Any, **style: Any) -> Artist:
    size, offsets = 2 * np.asarray(radii), np.reshape(centres, (-1, 2))
    shapes = EllipseCollection(size, size, 0, units="xy", offsets=offsets, offset_transform=plot.transData, **style)
    return plot.add_collection(shapes, autolim=False)


def lines(plot: Axes, segments: Any, **style: Any) -> Artist:
    return plot.add_collection(LineCollection(segments, **style), autolim=False)


class Painter:
    """Give it frames in order: it keeps the robots' trails. `layers` draw a frame's other keys, under the robots."""

    def __init__(
        self,
        size: float,
        radius: float,
        title: str,
        pixels: int,
        layers: Sequence[Layer] = (),
        dots: Sequence[tuple[str, str]] = (),
    ) -> None:
        """`dots` are the names and colours of what the layers draw, for the key."""
        self.figure = Figure(INCHES, dpi=pixels / INCHES[0])
        self._canvas: Any = FigureCanvasAgg(self.figure)
        self._plot = self.figure.add_axes((0.03, 0.08, 0.94, 0.94 * INCHES[0] / INCHES[1]))
        self._plot.set(xlim=(0, size), ylim=(0, size), xticks=[], yticks=[])
        self._plot.spines[:].set(visible=True, color=INK, linewidth=1.2)
        self._plot.set_title(title, loc="left", pad=5, fontsize=8)
        self._size, self._radius, self._dots = size, radius, dots
        self._layers = [self._scenery, *layers, self._trails, self._links, self._robots, self._clock]
        self._past: deque[Array] = deque(maxlen=TRAIL_FRAMES)
        self._drawn: list[Artist] = []
        self._background = None

    def paint(self, frame: Frame) -> Array:
        """RGBA pixels, valid until the next call. Until then `figure` holds this frame, for saving as a still."""
        if self._background is None:
            self._add_key(frame)
            self._canvas.draw()
            self._background = self._canvas.copy_from_bbox(self.figure.bbox)
        for artist in self._drawn:
            artist.remove()
        self._past.append(np.array([pose[:2] if pose else (np.nan, np.nan) for pose in frame["poses"]]))
        self._drawn = [artist for layer in self._layers for artist in layer(self._plot, frame)]
        self._canvas.restore_region(self._background)
        for artist in self._drawn:
            artist.set_zorder(1)
        for artist in (*self._drawn, *self._plot.spines.values()):
            self._plot.draw_artist(artist)
        return np.asarray(self._canvas.buffer_rgba())

    def _add_key(self, frame: Frame) -> None:
        scenery = [look for name, look in SCENERY.items() if frame.get("scenery", {}).get(name)]
        dots = [("robot", BLUE), *scenery, *self._dots]
        keys = [Line2D([], [], marker="o", markersize=5, linestyle="", color=dot, label=name) for name, dot in dots]
        if "contacts" in frame:
            keys.append(Line2D([], [], color=VERMILION, label="infrared link"))
        spacing = {"handlelength": 1, "handletextpad": 0.4, "columnspacing": 0.9}
        self.figure.legend(handles=keys, loc="lower left", ncols=4, fontsize=7, borderpad=0.5, **spacing)
        self.figure.text(0.97, 0.03, f"{self._size:g} × {self._size:g} m", ha="right", size=7, color=GREY)

    def _scenery(self, plot: Axes, frame: Frame) -> Iterable[Artist]:
        for name, (_, colour) in SCENERY.items():
            if not (things := np.array(frame.get("scenery", {}).get(name, []))).size:
                continue
            if name == "light":
                for radius, alpha in zip(LIGHT_GLOW, (0.12, 0.22, 1), strict=True):
                    yield discs(plot, things[:, :2], radius, facecolors=colour, alpha=alpha)
            else:
                yield discs(plot, things[:, :2], things[:, 2], facecolors=colour)

    def _trails(self, plot: Axes, frame: Frame) -> Iterable[Artist]:
        paths = np.stack(self._past, axis=1)
        yield lines(plot, paths, colors=BLUE, linewidths=0.7, alpha=0.35)

    def _links(self, plot: Axes, frame: Frame) -> Iterable[Artist]:
        poses = frame["poses"]
        pairs = [(poses[one], poses[other]) for one, heard in enumerate(frame.get("contacts", [])) for other in heard]
        yield lines(plot, [(one[:2], other[:2]) for one, other in pairs if one and other], colors=VERMILION, lw=1.4)

    def _robots(self, plot: Axes, frame: Frame) -> Iterable[Artist]:
        poses = np.reshape([pose for pose in frame["poses"] if pose], (-1, 3))
        centres, ahead = poses[:, :2], np.column_stack([np.cos(poses[:, 2]), np.sin(poses[:, 2])])
        yield discs(plot, centres, self._radius, facecolors=BLUE, edgecolors=INK, linewidths=0.4)
        yield lines(plot, np.stack([centres, centres + ahead * self._radius], axis=1), colors="white", lw=0.8)

    def _clock(self, plot: Axes, frame: Frame) -> Iterable[Artist]:
        minutes, seconds = divmod(int(frame["cycle"] * PERIOD), 60)
        time = f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
        yield plot.text(1, 1.018, time, transform=plot.transAxes, ha="right", family="monospace")
