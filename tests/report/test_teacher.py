"""The teacher's page, driven in a real browser."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect
from report.schools import AS_OF, painted, read_rows, write_rows, write_school

import stopout
from stopout.commands import simulation
from stopout.core.tables import stack

MARKUP = "</script><img src=x onerror=alert(1)><!-- &amp; {{ 7 * 7 }}"
TUTOR = MARKUP.replace(";", "")  # a semicolon would part two tutors
NOTICE = f"See `handbook`. {MARKUP}"


@pytest.fixture(scope="module")
def school(tmp_path_factory):
    folder = tmp_path_factory.mktemp("school")
    log, roster = write_school(folder, {"Algebra": 90, "Botany": 40})
    stopout.predict(log, as_of=AS_OF, roster=roster, out=folder)
    return folder


@pytest.fixture
def page(visit, school):
    return visit(school / "report.html")


@pytest.fixture
def listed(school):
    return read_rows(school / "at_risk.csv")


def names(page):
    return page.locator("#list .name").all_text_contents()


def view(page, label):
    page.locator("#views").get_by_role("button", name=label).click()


def downloaded(page, label="Export CSV"):
    with page.expect_download() as download:
        page.get_by_role("button", name=label).click()
    return download.value.path()


def test_the_list_is_in_the_order_of_dropout_rank_and_says_what_dropping_out_means(page, listed):
    flagged = [row for row in listed if row["flagged"] == "true"]
    flagged.sort(key=lambda row: (-float(row["dropout_risk"]), int(row["dropout_rank"])))
    assert names(page) == [row["name"] for row in flagged]
    ranks = [int(row["dropout_rank"]) for row in flagged if row["course_id"] == "Algebra"]
    assert ranks == sorted(ranks)
    assert "lapsed" in {row["status"] for row in flagged}
    reachable = sum(int(row["days_absent"] or 99) < 28 and row["finished"] == "false" for row in listed)
    expect(page.locator(".lead")).to_contain_text(f"{len(flagged)} of {reachable} reachable learners")
    expect(page.locator(".lead")).to_contain_text("Dropping out here means staying away for four weeks")
    page.fill("#search", flagged[-1]["learner_id"])
    shown = [int(figure) / 100 for figure in re.findall(r"(\d+)%", page.locator("#list .risk").inner_text())]
    assert shown == pytest.approx([float(flagged[-1][name]) for name in ("dropout_risk", "risk")], abs=0.011)


def test_the_first_screen_of_a_list_by_absence_says_whom_to_contact_and_why(visit, school, tmp_path):
    stopout.predict(
        school / "private-log.csv", as_of=AS_OF, roster=school / "roster.csv", out=tmp_path, target="absence"
    )
    page, listed = visit(tmp_path / "report.html"), read_rows(tmp_path / "at_risk.csv")
    flagged = sorted((row for row in listed if row["flagged"] == "true"), key=lambda row: -float(row["risk"]))
    assert names(page) == [row["name"] for row in flagged]
    expect(page.locator(".lead")).to_contain_text(f"{len(flagged)} of {sum(r['status'] == 'active' for r in listed)}")
    first = page.locator("#list tbody tr").first
    expect(first).to_be_in_viewport(ratio=1)
    assert first.locator("li").all_text_contents() == flagged[0]["reasons"].split(" | ")
    expect(first.locator(".band")).to_have_text(flagged[0]["band"])
    expect(first.locator(".step")).to_contain_text(flagged[0]["next_step"])
    assert page.locator(".tag.new").count() == sum(row["newly_at_risk"] == "true" for row in listed) > 0


def test_a_report_weighs_under_500_kb(school):
    assert (school / "report.html").stat().st_size < 500_000


def test_each_view_exports_the_rows_of_at_risk_csv_that_it_stands_for(page, listed):
    belongs = {
        "To contact": lambda row: row["flagged"] == "true",
        "All active": lambda row: row["status"] == "active",
        "Recently lapsed": lambda row: row["status"] == "lapsed" and int(row["days_absent"]) < 28,
        "Not started": lambda row: row["status"] == "not_started",
        "Came back": lambda row: row["came_back"] == "true",
        "Everyone": lambda row: True,
    }
    for label, has in belongs.items():
        view(page, label)
        exported = {row["learner_id"]: row for row in read_rows(downloaded(page))}
        columns = next(iter(exported.values()))
        assert exported == {row["learner_id"]: {name: row[name] for name in columns} for row in listed if has(row)}


def test_search_finds_a_learner_outside_the_view_whatever_the_case_or_accents(page, listed):
    before, lapsed = names(page), next(row for row in listed if row["status"] == "lapsed")
    for typed in (lapsed["name"].replace("Zoë", "ZOE"), lapsed["email"], f" {lapsed['learner_id']} "):
        page.fill("#search", typed)
        assert names(page) == [lapsed["name"]]
    page.fill("#search", ".*")
    expect(page.locator("#nobody")).to_be_visible()
    expect(page.locator("#export")).to_be_disabled()
    page.fill("#search", "")
    assert names(page) == before


def test_filters_combine(page, listed):
    view(page, "Everyone")
    page.locator("#overview").get_by_role("button", name="Botany").click()
    page.get_by_label("Filter by tutor").select_option("Tutor B")
    page.get_by_label("Filter by group").select_option("Set 1")
    wanted = [r["name"] for r in listed if (r["course_id"], r["tutor"], r["group"]) == ("Botany", "Tutor B", "Set 1")]
    assert names(page) == [row["name"] for row in read_rows(downloaded(page))]
    assert sorted(names(page)) == sorted(wanted)
    expect(page.locator("#record .scope")).to_have_text("everyone in Botany")


def test_the_keyboard_sorts_and_turns_pages(page, listed):
    view(page, "Everyone")
    everyone = sorted(row["name"] for row in listed)
    heading = page.get_by_role("button", name="Learner")
    heading.press("Enter")
    assert names(page) == everyone[:25]
    page.locator("#learners").get_by_role("button", name="Next").press("Space")
    assert names(page) == everyone[25:50]
    heading.press("Enter")
    assert names(page) == everyone[::-1][:25]
    page.get_by_role("button", name="Last seen").press("Enter")
    days = [int(row["days_absent"] or 999) for row in read_rows(downloaded(page))]
    assert days == sorted(days)


def test_the_charts_and_the_record_count_what_the_log_holds(page, school):
    seen = {}
    for row in read_rows(school / "private-log.csv"):
        ago = (np.datetime64(AS_OF) - np.datetime64(row["time"][:10])).astype(int) // 7
        seen.setdefault(ago, set()).add(row["learner_id"])
    active = page.locator("#trends details tbody td:nth-child(2)").all_text_contents()
    assert active == [str(len(seen[ago])) for ago in range(9)]
    plot = page.locator("#activity .u-over")
    plot.hover(position={"x": plot.bounding_box()["width"] - 5, "y": 50})
    expect(page.locator("#activity .u-value")).to_contain_text([str(len(seen[0])), str(len(seen[0] & seen[1]))])
    absences = page.locator("#record tbody td:last-child").all_text_contents()
    reachable = {ago: set().union(*(seen[week] for week in range(ago, ago + 4))) for ago in range(1, 5)}
    assert absences == [f"{len(them - seen[ago - 1])} of {len(them)}" for ago, them in reachable.items()]


def test_the_record_judges_the_list_that_predict_gave_last_week(page, school):
    log, last_week = school / "private-log.csv", simulation.last_day(8)
    table = stopout.predict(log, as_of=last_week, roster=school / "roster.csv").table
    flagged = set(table["learner_id"][table["flagged"]])
    came = {row["learner_id"] for row in read_rows(log) if str(last_week) < row["time"][:10] <= str(AS_OF)}
    cells = page.locator("#record tbody tr").first.locator("td").all_text_contents()
    assert cells[:2] == [str(len(flagged)), str(len(flagged - came))]


def test_the_record_gives_the_verdict_of_a_backtest_of_the_same_weeks(visit, tmp_path):
    log, roster = write_school(tmp_path, {"Algebra": 200, "Botany": 150})
    stopout.predict(log, as_of=AS_OF, roster=roster, out=tmp_path, split_by="course", target="absence")
    metrics = stopout.backtest(log, as_of=AS_OF, roster=roster, weeks=4).to_pandas()
    auc = metrics[(metrics.population == "active") & (metrics.metric == "auc") & metrics.as_of.isna()]
    whole, algebra, botany = (
        f"stayed {row.model:.0%} of the time, against {row.rule:.0%} for the rule" for row in auc.itertuples()
    )
    assert algebra != botany
    page = visit(tmp_path / "report.html")
    expect(page.locator("#verdict")).to_contain_text(whole)
    page.get_by_label("Filter by course").select_option("Algebra")
    expect(page.locator("#verdict")).to_contain_text(algebra)
    expect(visit(next(tmp_path.glob("reports/*botany*"))).locator("#verdict")).to_contain_text(botany)


def test_a_phone_needs_no_sideways_scrolling_and_print_has_every_row(page, listed):
    page.set_viewport_size({"width": 360, "height": 740})
    view(page, "Everyone")
    page.evaluate("new Promise(requestAnimationFrame)")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert len(names(page)) == len(listed)
    assert painted(page.locator("#retention"), "accent")


def test_the_downloaded_next_steps_can_be_edited_and_passed_back(page, school, tmp_path):
    page.get_by_text("Put the next steps in your own words").click()
    edited = tmp_path / "next_steps.csv"
    edited.write_bytes(downloaded(page, "Download").read_bytes().replace(b"Write personally", b"Telephone"))
    table = stopout.predict(school / "private-log.csv", as_of=AS_OF, next_steps=edited).table
    assert set(table["next_step"][table["kind"] == "fading"]) == {"Telephone, and ask what has changed."}


def test_users_text_shows_as_typed_and_never_exports_as_a_formula(visit, tmp_path):
    log, roster = write_school(tmp_path, {MARKUP: 20, "@SUM(1)": 20}, ("-1+1", TUTOR), lambda id: f'=2,"{id}{MARKUP}')
    steps = {"fading": f"+{MARKUP}"}
    stopout.predict(log, as_of=AS_OF, roster=roster, out=tmp_path, next_steps=steps, notice=NOTICE, split_by="tutor")
    page = visit(tmp_path / "report.html")
    view(page, "Everyone")
    assert all(name.startswith('=2,"Zoë') and name.endswith(MARKUP) for name in names(page))
    assert MARKUP in page.locator("#overview tbody button").all_text_contents()
    expect(page.locator(".notice").first).to_have_text(NOTICE)
    assert page.locator("img").count() == 0
    for rows in (read_rows(downloaded(page)), read_rows(tmp_path / "at_risk.csv")):
        assert all(row["learner_id"].startswith("'=2,\"sim") for row in rows)
        assert not [cell for row in rows for cell in row.values() if cell.startswith(tuple("=+-@"))]
    titles = {visit(path).locator("h1").text_content() for path in (tmp_path / "reports").iterdir()}
    assert titles == {f"Whom to contact this week: {tutor}" for tutor in ("-1+1", TUTOR)}


def test_a_first_week_is_ranked_without_risk_and_is_too_early_to_judge(visit, tmp_path):
    log = write_rows(tmp_path / "log.csv", simulation.simulate({"Algebra": 30}, weeks=1))
    stopout.predict(log, as_of=simulation.last_day(1), out=tmp_path)
    page = visit(tmp_path / "report.html")
    expect(page.locator(".notice").first).to_contain_text("Learners are ranked by")
    assert page.locator(".risk b").all_text_contents() == ["No. 1", "No. 2", "No. 3"]
    expect(page.locator("#verdict")).to_contain_text("Too early to judge")


def test_a_small_class_has_too_little_data_to_judge(visit, tmp_path):
    stopout.predict(write_school(tmp_path, {"Algebra": 12})[0], as_of=AS_OF, out=tmp_path, target="absence")
    page = visit(tmp_path / "report.html")
    expect(page.locator("#verdict")).to_contain_text("too little data to judge")
    expect(page.locator("#comparison")).to_be_hidden()


def test_the_demo_says_that_it_is_simulated(visit, tmp_path):
    stopout.demo(out=tmp_path)
    expect(visit(tmp_path / "report.html").get_by_text("This school is simulated")).to_be_in_viewport()
    assert {path.stat().st_mode & 0o777 for path in tmp_path.iterdir()} == {0o600}


def test_a_list_of_passers_by_points_to_those_who_are_fading(visit, tmp_path):
    events = simulation.simulate({"Algebra": 60})
    day = np.datetime64(AS_OF, "s") - (np.arange(400) % 63).astype("m8[D]")
    once = {name: np.repeat(cells[:1], 400) for name, cells in events.items()}
    once |= {"learner_id": np.array([f"once-{number}" for number in range(400)], object), "time": day}
    log = write_rows(tmp_path / "log.csv", stack([events, once]))
    table = stopout.predict(log, as_of=AS_OF, out=tmp_path, target="absence").table
    page = visit(tmp_path / "report.html")
    page.get_by_role("button", name="who came steadily and are fading").click()
    assert names(page) == table["learner_id"][table["kind"] == "fading"].tolist() != []


def test_courses_go_by_their_titles_on_the_page_and_by_their_ids_in_files(visit, tmp_path):
    log, roster = write_school(tmp_path, {"98765": 40, "98766": 30})
    titles = {"98765": MARKUP, "98766": "Botany"}
    rows = [row | {"Course Title": titles[row["course_id"]]} for row in read_rows(roster)]
    write_rows(roster, {name: [row[name] for row in rows] for name in rows[0]})
    stopout.predict(log, as_of=AS_OF, roster=roster, out=tmp_path / "out")
    page = visit(tmp_path / "out/report.html")
    assert sorted(page.locator("#overview tbody button").all_text_contents()) == [MARKUP, "Botany"]
    assert "9876" not in page.locator("body").inner_text()
    page.locator("#filter-course").select_option(label="Botany")
    expect(page.locator("#standing")).to_contain_text("in Botany")
    assert {row["course_id"] for row in read_rows(downloaded(page))} == {"98766"}
    stopout.predict(log, as_of=AS_OF, roster=roster, out=tmp_path / "anonymous", anonymize=True)
    assert "Botany" not in (tmp_path / "anonymous/report.html").read_text()
