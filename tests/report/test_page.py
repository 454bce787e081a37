import numpy as np
from playwright.sync_api import expect

from stopout.paper.plotly_assets import PLOTLY_ASSETS
from stopout.report.page import CHART_ASSETS, write_page

LABEL = '<a href="x">a</a><br>&amp;</script>'


def rendered(folder, main, **context):
    template = folder / "template.html"
    template.write_text('{% extends "base.html" %}{% block main %}' + main + "{% endblock %}")
    write_page(folder / "page.html", template, label=LABEL, **context)
    return folder / "page.html"


def test_a_message_shows_options_as_flags_and_all_else_as_typed(visit, tmp_path):
    page = visit(rendered(tmp_path, "{{ note | with_flags }}", note=f"{LABEL}: pass `as_of` or `starter=False`."))
    expect(page.locator("main")).to_have_text(f"{LABEL}: pass --as-of or --no-starter.")
    assert page.locator("main *").all_text_contents() == ["--as-of", "--no-starter"]


def test_a_plotly_chart_shows_labels_as_typed(visit, tmp_path):
    spec = {"data": [{"type": "bar", "x": [LABEL], "y": [1], "name": LABEL}], "layout": {"showlegend": True}}
    page = visit(rendered(tmp_path, "{{ figure(spec, label) }}", assets=PLOTLY_ASSETS, spec=spec))
    expect(page.locator(".xtick").first).to_have_text(LABEL)
    expect(page.locator(".legendtext")).to_have_text(LABEL)


def test_a_chart_shows_labels_as_typed_under_a_policy_that_allows_no_address(visit, tmp_path):
    spec = {
        "x": {"label": LABEL, "format": "day", "values": [0, 7]},
        "y": {"format": "whole"},
        "series": [{"label": LABEL, "colour": "accent", "style": "bars", "values": np.array([1, np.nan])}],
    }
    page = visit(rendered(tmp_path, "{{ figure(spec, label) }}", assets=CHART_ASSETS, spec=spec))
    expect(page.get_by_role("img", name=LABEL).locator(".u-label")).to_have_text([LABEL, LABEL])
    policy = page.locator("meta[http-equiv]").get_attribute("content").split("; ")
    assert policy[0] == "default-src 'none'"
    assert {word for rule in policy for word in rule.split()[1:]} == {"'none'", "'unsafe-inline'", "data:", "blob:"}
