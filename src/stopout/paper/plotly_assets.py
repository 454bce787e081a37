"""What a page needs in order to draw Plotly's figures.

A figure is Plotly's `data` and `layout`. Every string in it shows as typed, except under `hovertemplate` and
`texttemplate`. Those take Plotly's markup, so users' text must reach them only through `%{text}` or `%{customdata}`.
"""

from pathlib import Path

import plotly

PLOTLY_ASSETS = (
    Path(plotly.__file__).with_name("package_data") / "plotly.min.js",
    Path(__file__).with_name("templates") / "plotly_charts.js",
)
