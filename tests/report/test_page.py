import numpy as np
from playwright.sync_api import expect

from stopout.report.page import write_page


def test_a_chart_shows_labels_as_typed_under_a_policy_that_allows_no_address(visit, tmp_path):
    label = '<a href="x">a</a><br>&amp;</script>'
    template = tmp_path / "template.html"
    template.write_text('{% extends "base.html" %}{% block main %}{{ figure(spec, label) }}{% endblock %}')
    spec = {"data": [{"type": "bar", "x": [label, "b"], "y": np.array([1, np.nan]), "name": label}]}
    write_page(tmp_path / "page.html", template, spec=spec | {"layout": {"showlegend": True}}, label=label)
    page = visit(tmp_path / "page.html")
    expect(page.locator(".xtick").first).to_have_text(label)
    expect(page.locator(".legendtext")).to_have_text(label)
    policy = page.locator("meta[http-equiv]").get_attribute("content").split("; ")
    assert policy[0] == "default-src 'none'"
    assert {word for rule in policy for word in rule.split()[1:]} == {"'none'", "'unsafe-inline'", "data:", "blob:"}
