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
    assert page.locator(".fairness tbody th").all_text_contents() == ["<i>A</i>", "=B"]
    assert [row["group"] for row in read_rows(tmp_path / "fairness.csv")] == ["<i>A</i>", "'=B"]
    expect(page.locator(".fairness")).to_contain_text("1 group is too small to show")
    assert "Rare tutor" not in (tmp_path / "backtest.html").read_text(encoding="utf-8")
    assert page.locator(".chart").count() == 4
    for chart in page.locator(".chart").all():
        assert painted(chart, "accent")


def test_one_week_of_a_tiny_class_is_too_little_to_judge(visit, tmp_path):
    log, roster = write_school(tmp_path, {"Algebra": 6})
    stopout.backtest(log, as_of=simulation.last_day(2), roster=roster, fairness="tutor", out=tmp_path)
    page = visit(tmp_path / "backtest.html")
    expect(page.locator(".lead")).to_contain_text("too little data to judge")
    expect(page.locator(".fairness")).to_contain_text("none is compared")
    expect(page.locator("#active")).to_contain_text("Too few predictions gave a risk")
    stopout.backtest(log, as_of=simulation.last_day(2), out=tmp_path)
    assert not (tmp_path / "fairness.csv").exists()
