"""The colour and marker that stand for each algorithm in every figure."""

from dataclasses import dataclass

GLYPHS = {
    "circle": "\N{BLACK CIRCLE}",
    "circle-open": "\N{WHITE CIRCLE}",
    "square-open": "\N{WHITE SQUARE}",
    "diamond-open": "\N{WHITE DIAMOND}",
    "triangle-up-open": "\N{WHITE UP-POINTING TRIANGLE}",
    "triangle-down-open": "\N{WHITE DOWN-POINTING TRIANGLE}",
}
"""Plotly's markers, as a key writes them."""


@dataclass(frozen=True)
class Mark:
    """How a line is drawn. Colours are mid-tones, which show on a light page and on a dark one."""

    colour: str
    symbol: str
    dash: str = "solid"

    @property
    def glyph(self) -> str:
        """The marker as a character."""
        return GLYPHS[self.symbol]


GREY = "#858b94"
TEAL = "#0e8f9e"
TRADITIONAL_MEAN, LARGE, SMALL = "traditional (mean)", "Large courses", "Small courses"

# Only dt-elm's marker is filled, so that lines which coincide with it still show.
MARKS = {
    "dt-elm": Mark(TEAL, "circle"),
    "lr": Mark("#4b76e8", "square-open"),
    "svm": Mark("#b5739d", "diamond-open"),
    "tree": Mark("#4a9c2d", "triangle-up-open"),
    "bp": Mark("#a8683c", "triangle-down-open"),
    "entropy-net": Mark("#7f7fb8", "circle-open"),
    "lstm": Mark("#9a5be0", "triangle-up-open"),
    "ga-elm": Mark("#a38f00", "square-open"),
    "elm": Mark("#e0413a", "diamond-open"),
    "without-fe": Mark("#d13fc4", "triangle-down-open"),
    "without-ic": Mark("#73853f", "circle-open"),
    "dt-elm-plus": Mark("#e06c00", "triangle-down-open"),
    "lightgbm": Mark("#e8588a", "square-open"),
    "days-absent": Mark(GREY, "circle-open"),
    TRADITIONAL_MEAN: Mark("#5c7ca3", "diamond-open"),
    LARGE: Mark(TEAL, "circle"),
    SMALL: Mark(TEAL, "square-open", "dot"),
}
