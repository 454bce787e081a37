"""A learner's own view and the drafts, driven in a real browser."""

from datetime import timedelta
from urllib.parse import parse_qs, unquote, urlsplit

import pytest
from playwright.sync_api import expect
from report.schools import AS_OF, all_text, painted, read_rows, write_rows, write_school

import stopout
from stopout.commands import simulation

HEADER = "x@example.org\nBcc: spy@example.org"


def day(ago):
    return AS_OF - timedelta(ago)


@pytest.fixture(scope="module")
def school(tmp_path_factory):
    """Learner 0 misses the essay, learner 1 is late and alone does a resit, and learner 2 has a bad address."""
    folder = tmp_path_factory.mktemp("school")
    log, roster = write_school(folder, {"Algebra": 30})
    people = read_rows(roster)
    people[0]["name"], people[2]["email"] = "Lovelace, Ada", HEADER
    write_rows(roster, {name: [each[name] for each in people] for name in people[0]})
    ids = [each["learner_id"] for each in people[:30]]
    work = [(each, "Essay &cc=x", day(20), day(21), 60, day(15)) for each in ids[2:]]
    work += [(ids[1], "Essay &cc=x", day(20), day(18), 31, day(15)), (ids[1], "Resit", day(9), day(9), 5, day(8))]
    columns = dict(
        zip(("learner_id", "item", "due", "submitted", "score", "marked"), zip(*work, strict=True), strict=True)
    )
    inputs = {
        "roster": roster,
        "work": write_rows(folder / "work.csv", columns | {"course_id": ["Algebra"] * len(work)}),
    }
    stopout.predict(log, as_of=AS_OF, out=folder, split_by="tutor", **inputs)
    return folder, log, inputs, people


def opened(visit, path, person):
    page = visit(path)
    page.fill("#search", person["learner_id"])
    page.locator("#list .who > a").press("Enter")
    expect(page.locator("#learner")).to_be_visible()
    return page


def cells(page, section):
    return [
        row.locator("th, td").all_text_contents()
        for row in page.locator(f"{section} table:not(.u-legend) tbody tr").all()
    ]


def draft(page):
    link = urlsplit(page.get_by_role("link", name="Open in my mail program").get_attribute("href"))
    return unquote(link.path), {name: value for name, (value,) in parse_qs(link.query).items()}


def test_a_learner_has_their_weeks_work_and_earlier_ranks(visit, school):
    folder, log, inputs, people = school
    page, own = opened(visit, folder / "report.html", people[1]), people[1]["learner_id"]
    visits = {(row["learner_id"], row["time"][:10]) for row in read_rows(log)}
    for ago, (_, days, usual) in enumerate(cells(page, "#own-weeks")):
        week = [who for who, when in visits if str(day(7 * ago + 7)) < when <= str(day(7 * ago))]
        assert (int(days), float(usual)) == (week.count(own), pytest.approx(len(week) / len(set(week)), abs=0.051))
    assert ago == 7
    assert painted(page.locator("#own-weeks .chart"), "accent-light")
    resit, essay = cells(page, "#own-work")
    assert (resit[0], *resit[3:]) == ("Resit", "5", "\N{EN DASH}")
    assert (essay[2].split()[::2], *essay[3:]) == ([str(day(18).day), "late"], "31", "59")
    then = stopout.predict(log, as_of=simulation.last_day(8), **inputs).table
    assert cells(page, "#own-risks")[1][2] == f"No. {then['dropout_rank'][then['learner_id'] == own][0]}"
    page.reload()
    expect(page.locator("#learner h2")).to_contain_text(people[1]["name"])
    page.keyboard.press("Escape")
    expect(page.locator("#list .name")).to_have_text([people[1]["name"]])


def test_split_and_anonymous_reports_hold_nobody_elses_work(visit, school, tmp_path):
    folder, log, inputs, people = school
    (first,), (second,) = (folder.glob(f"reports/*tutor-{letter}*") for letter in "ab")
    assert "Resit" not in all_text(first)
    whole, split = (opened(visit, path, people[1]) for path in (folder / "report.html", second))
    assert cells(split, "#learner") == cells(whole, "#learner")
    stopout.predict(log, as_of=AS_OF, out=tmp_path, anonymize=True, **inputs)
    assert "Resit" not in all_text(tmp_path / "report.html")


def test_a_draft_names_the_missed_work_and_follows_an_edited_template(visit, school):
    folder, _, _, people = school
    page = opened(visit, folder / "report.html", people[0])
    page.set_viewport_size({"width": 390, "height": 740})
    page.locator("#learner").get_by_role("button", name="Write").press("Enter")
    page.locator("#draft select").select_option("missed_work")
    to, fields = draft(page)
    assert (to, set(fields)) == (people[0]["email"], {"subject", "body"})
    assert fields["body"].startswith("Hello Ada,\r\n\r\nI have not seen Essay &cc=x from you")
    page.get_by_role("button", name="Edit template").press("Enter")
    for text in ("{risk}", "{first_name} in {course}"):
        page.locator("#template input").fill(text)
        page.keyboard.press("Enter")
        if text == "{risk}":
            expect(page.locator("#template .said")).to_contain_text("There is no field {risk}")
    expect(page.locator("#draft [name=subject]")).to_have_value("Ada in Algebra")
    page.keyboard.press("Escape")
    page.keyboard.press("Escape")
    expect(page.locator("#list .who > a")).to_be_focused()


def test_a_message_to_many_shows_nobody_to_another(visit, school):
    folder, _, _, people = school
    page = visit(folder / "report.html")
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.locator("#views").get_by_role("button", name="Everyone").click()
    page.get_by_label("Choose all 31").check()
    page.locator("#choice").get_by_role("button", name="Write").click()
    expect(page.locator("#writing .pager")).to_contain_text("Message 1 of 31")
    page.get_by_label("One for all").check()
    page.locator("#draft select").select_option("missed_work")
    to, fields = draft(page)
    assert to == ""
    assert set(fields["bcc"].split(",")) == {each["email"] for each in people} - {HEADER}
    assert fields["body"].startswith("Hello,\r\n\r\nI have not seen the latest work")
    expect(page.locator("#writing .notice")).to_contain_text(f"No email address for {people[2]['name']}")
    page.locator("#draft textarea").fill("word " * 400)
    expect(page.locator("#open-mail")).to_be_hidden()
    page.get_by_role("button", name="Copy message").click()
    expect(page.locator("#writing .said")).to_have_text("Copied the message.")
    assert page.evaluate("navigator.clipboard.readText()").endswith("word " * 400)
