"""The experiment's page, in a browser: on a phone, in the dark and on paper."""

import json
import re
from itertools import product

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect
from report.conftest import browser, visit  # noqa: F401

from stopout.paper import plots
from stopout.paper.algorithms import ALGORITHMS
from stopout.paper.cells import Cell
from stopout.paper.report import write_study
from stopout.paper.results import Results
from stopout.paper.study import Study

WEEKS = range(1, 15)
A4_PIXELS = 703
"""Between the margins."""
SCORES = [prefix + metric for prefix in ("", "active_") for metric in ("accuracy", "auc", "f1")]


def made_up(names, weeks):
    """Results so noisy that their intervals are as wide as a table will meet."""
    random = np.random.default_rng(0)
    rows = [
        {"algorithm": name, "course_id": course, "week": week, "seed": 1, "group": "large", "label": "next week"}
        | {"seconds": 0.0025, "tuning_seconds": 1.25, "selected_features": 1, "train_learners": 7, "test_learners": 3}
        | {column: random.random() for column in (*SCORES, "test_dropout_rate")}
        for name, course, week in product(names, "abc", weeks)
    ]
    return Results(pd.DataFrame(rows), pd.Series({"effective_seconds": 1.0}))


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    seconds, absent = np.repeat([[53_847.0], [0.0]], 5, axis=0), np.repeat([0, 1], 5)
    cell = Cell("a", "large", 1, "next week", absent, absent >= 0, {"paper": seconds}, ("effective_seconds",))
    folder = tmp_path_factory.mktemp("experiment")
    write_study(folder, Study(made_up(["dt-elm", "elm"], WEEKS), [cell], []))
    return folder / "report.html"


def test_each_algorithm_has_a_colour_of_its_own_in_every_figure_and_dt_elm_is_on_top():
    results = made_up(ALGORITHMS, [1])

    def colours(names):
        lines = plots.by_week({name: (results, [name]) for name in names}, "auc", "AUC")["data"]
        assert lines[-1]["name"] == "dt-elm"
        return {line["name"]: line["line"]["color"] for line in lines}

    everyone = colours(ALGORITHMS)
    assert len(set(everyone.values())) == 14
    assert colours(["dt-elm", "lstm", "elm"]).items() <= everyone.items()
    dots = plots.leads(results, "dt-elm", "auc", "AUC")["data"]
    assert {dot["name"]: dot["marker"]["color"] for dot in dots} == everyone


def test_a_phone_shows_times_keys_and_plain_numbers(visit, report):  # noqa: F811
    page = visit(report)
    page.set_viewport_size({"width": 390, "height": 800})
    expect(page.locator("#training-time tbody tr").first.locator("> *")).to_have_text(
        ["dt-elm", "2.5 ms", "1,250.0 ms"]
    )
    lines = json.loads(page.locator(".key + .chart script").first.text_content())["data"]
    key = page.locator(".key").first.locator("span")
    assert {each.get_attribute("style") for each in key.all()} == {f"color: {line['line']['color']}" for line in lines}

    mapping = page.get_by_role("img", name="A fitted tree")
    mapping.scroll_into_view_if_needed()
    expect(mapping).to_contain_text(re.compile("Leaf, and its hidden neuron"))
    expect(mapping.locator(".textpoint").first).to_have_text("effective_seconds ≤ 26,923")
    assert overflowing(page, "html, .scroll:has(.claims, .scores)") == []

    page.locator(".weekly:visible").first.evaluate("table => table.parentElement.scrollLeft = 999")
    assert page.locator(".weekly:visible tbody th").first.bounding_box()["x"] >= 0


def test_every_week_of_every_table_prints_in_dark_ink(visit, report):  # noqa: F811
    page = visit(report)
    page.emulate_media(color_scheme="dark")
    page.locator(".chart").first.scroll_into_view_if_needed()
    assert brightness(page) > 128
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    page.set_viewport_size({"width": A4_PIXELS, "height": 1000})
    page.emulate_media(media="print")
    assert brightness(page) < 128
    headings = page.locator(".weekly th.number:visible").all_text_contents()
    assert headings == 3 * [f"Week {week}" for week in WEEKS]
    assert overflowing(page, ".scroll:has(table)") == []


def overflowing(page, selector):
    script = "all => all.filter(each => each.scrollWidth > each.clientWidth).map(each => each.innerText.slice(0, 40))"
    return page.locator(selector).evaluate_all(script)


def brightness(page):
    """Of the charts' text, from 0 to 255."""
    fill = page.locator(".xtick text").first.evaluate("text => getComputedStyle(text).fill")
    return np.mean([int(part) for part in re.findall(r"\d+", fill)])
