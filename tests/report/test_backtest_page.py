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
    expect(page.locator("#active .overall td").nth(1)).to_contain_text(f"{float(auc['rule']):.3f}")
    expect(page.locator("#active .breakdown tbody th").first).to_have_text(course)
    assert page.locator(".fairness.absence tbody th").all_text_contents() == ["<i>A</i>", "=B"]
    assert [row["group"] for row in read_rows(tmp_path / "fairness.csv")] == ["<i>A</i>", "'=B"]
    expect(page.locator(".fairness.absence")).to_contain_text("1 group is too small to show")
    assert "Rare tutor" not in (tmp_path / "backtest.html").read_text(encoding="utf-8")
    assert page.locator(".chart").count() == 4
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
    assert page.locator(".fairness.dropout tbody th").all_text_contents() == ["Day", "Evening"]
    assert [row["group"] for row in read_rows(tmp_path / "dropout_fairness.csv")] == ["Day", "Evening"]


def test_one_week_of_a_tiny_class_is_too_little_to_judge(visit, tmp_path):
    log, roster = write_school(tmp_path, {"Algebra": 6})
    stopout.backtest(log, as_of=simulation.last_day(2), roster=roster, fairness="tutor", out=tmp_path)
    page = visit(tmp_path / "backtest.html")
    expect(page.locator(".lead")).to_contain_text("too little data to judge")
    expect(page.locator(".fairness.absence")).to_contain_text("none is compared")
    expect(page.locator("#active")).to_contain_text("Too few predictions gave a risk")
    stopout.backtest(log, as_of=simulation.last_day(2), out=tmp_path)
    assert not list(tmp_path.glob("*fairness.csv"))
