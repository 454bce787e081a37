import numpy as np
import pytest
from playwright.sync_api import expect
from report.schools import AS_OF, painted, read_rows, write_school

import stopout
from stopout.cli import main
from stopout.commands import simulation


def test_the_page_and_the_terminal_show_the_figures_of_metrics_csv(visit, tmp_path, capsys):
    course, tutors = "<b>Algebra</b>", ("<i>A</i>", "=B") * 20 + ("Rare tutor",)
    log, roster = write_school(tmp_path, {course: 120, "Botany": 60}, tutors)
    main(f"backtest {log} --roster {roster} --as-of {AS_OF} --weeks 3 --fairness tutor --out {tmp_path}".split())
    auc = read_rows(tmp_path / "metrics.csv")[0]
    assert (auc["population"], auc["scope"], auc["metric"]) == ("active", "overall", "auc")
    assert f"{float(auc['model']):.3f} ({float(auc['model_low']):.3f} to" in capsys.readouterr().out

    page = visit(tmp_path / "backtest.html")
    expect(page.locator("#active .overall tr", has_text="AUC").locator("td").nth(1)).to_contain_text(
        f"{float(auc['rule']):.3f}"
    )
    expect(page.locator("#active .by-course")).to_contain_text(course)
    expect(page.locator(".lead")).to_contain_text(f"3 weeks of 2 courses ({course}, Botany)")
    expect(page.locator(".lead")).to_contain_text("--weeks 3")
    assert page.locator(".fairness.absence tbody th span").all_text_contents() == ["<i>A</i>", "=B"]
    assert [row["group"] for row in read_rows(tmp_path / "fairness.csv")] == ["<i>A</i>", "'=B"]
    expect(page.locator(".fairness.absence")).to_contain_text("1 group is too small to show")
    assert "Rare tutor" not in (tmp_path / "backtest.html").read_text(encoding="utf-8")
    assert page.locator(".chart").count() == 2
    for chart in page.locator(".chart").all():
        assert painted(chart, "accent")


def test_the_page_and_the_terminal_open_with_the_counts_of_dropouts_csv(visit, tmp_path, capsys):
    log, roster = write_school(tmp_path, {"Algebra": 200}, ("Day", "Evening", "day", "EVENING", "Day", "Evening"))
    main(f"backtest {log} --roster {roster} --as-of {AS_OF} --fairness tutor --out {tmp_path}".split())
    ours, rule = read_rows(tmp_path / "dropouts.csv")
    page, printed = visit(tmp_path / "backtest.html"), capsys.readouterr().out
    answer = f"{ours['dropped_out']} dropped out. The lists put {ours['in_time']} of them forward in time"
    assert answer in printed and "staying away for four weeks" in printed
    expect(page.get_by_text(answer)).to_be_in_viewport()
    cells = page.locator("#dropouts tr", has_text="stayed anyway").locator("td").all_text_contents()
    assert cells[:2] == [ours["false_alarms"], rule["false_alarms"]]
    expect(page.locator(".lead")).to_contain_text("at ranking who would drop out")
    assert page.locator(".fairness.dropout tbody th span").all_text_contents() == ["Day", "Evening"]
    assert [row["group"] for row in read_rows(tmp_path / "dropout_fairness.csv")] == ["Day", "Evening"]


def test_one_week_of_a_tiny_class_is_too_little_to_judge(visit, tmp_path):
    log, roster = write_school(tmp_path, {"Algebra": 6})
    stopout.backtest(log, as_of=simulation.last_day(2), roster=roster, fairness="tutor", out=tmp_path)
    page = visit(tmp_path / "backtest.html")
    expect(page.locator(".lead")).to_contain_text("too little data to judge")
    expect(page.locator(".fairness.absence")).to_contain_text("none is compared")
    expect(page.locator("#active")).to_contain_text("no figure to quote")
    assert page.locator("#active table, .chart").count() == 0
    stopout.backtest(log, as_of=simulation.last_day(2), out=tmp_path)
    assert not list(tmp_path.glob("*fairness.csv"))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("backtest")
    log, roster = write_school(folder, {"Algebra" * 12: 200, "Botany": 150})
    stopout.backtest(log, as_of=AS_OF, roster=roster, weeks=7, fairness="tutor", out=folder)
    return folder


def test_absence_is_counted_for_a_list_that_is_said_not_to_have_been_made(visit, folder):
    active = [row for row in read_rows(folder / "predictions.csv") if row["status"] == "active" and row["absent"]]
    named = [float(row["absent"]) for row in active if row["flagged_for_absence"].lower() in ("true", "1")]
    assert named
    expect(visit(folder / "backtest.html").locator("#active .answer")).to_contain_text(
        f"were not made here. They would have had {len(named)} put forward, {sum(named):.0f} absent"
    )


def test_the_weakest_week_is_named_and_comes_first(visit, folder):
    weeks = [
        row
        for row in read_rows(folder / "metrics.csv")
        if (row["population"], row["scope"], row["metric"]) == ("active", "week", "auc") and int(row["absences"]) >= 10
    ]
    days = [row["as_of"] for row in sorted(weeks, key=lambda row: float(row["model"]))]
    assert days != sorted(days)
    section = visit(folder / "backtest.html").locator("#active")
    assert [name[:10] for name in section.locator(".by-week tbody th").all_text_contents()][: len(days)] == days
    expect(section).to_contain_text(f"The weakest week was {days[0]}")


def test_on_a_phone_every_name_meaning_and_figure_is_within_the_screen(visit, folder):
    page = visit(folder / "backtest.html")
    page.set_viewport_size({"width": 390, "height": 800})
    page.evaluate("document.querySelectorAll('details').forEach((each) => (each.open = true))")
    edges = "(all) => all.map((each) => each.getBoundingClientRect()).map((box) => [box.left, box.width, box.right])"
    left, width, right = np.array(page.locator(".stacked tbody :is(th, td, th small)").evaluate_all(edges)).T
    assert left.min() >= 0 and width.min() > 0 and right.max() <= 390


def test_closed_sections_and_meanings_print(visit, folder):
    page = visit(folder / "backtest.html")
    last_week = page.locator("#active .by-week tbody th").last
    expect(last_week).to_be_hidden()
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    expect(last_week).to_be_visible()
    expect(page.get_by_text("How often an absentee was ranked")).to_be_visible()
