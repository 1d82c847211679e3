"""The look that the report's figures and the replay share."""

from typing import Any

# Okabe and Ito's colours, which stay apart for colour-blind readers, then some of Paul Tol's.
BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY = "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9"
INK, GREY = "#222222", "#777777"
_TOL = ["#332288", "#999933", "#882255", "#44AA99", "#AA4499"]
PALETTE = ["#555555", GREEN, ORANGE, SKY, VERMILION, BLUE, PURPLE, *_TOL]
DASHES = ["-", (0, (5, 1.5)), (0, (1, 1)), (0, (5, 1.5, 1, 1.5))]
PAGE_INCHES = 7.2

STYLE: Any = {
    "font.size": 8,
    "axes.titlesize": 8.5,
    "figure.labelsize": 8,
    "xtick.labelsize": 7,
    "ytick.labelsize": 7,
    "axes.linewidth": 0.6,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": "#e8e8e8",
    "grid.linewidth": 0.5,
    "legend.frameon": False,
    "pdf.fonttype": 42,  # Publishers refuse Type 3 fonts.
    "text.parse_math": False,  # A $ in a user's name is a $.
}
