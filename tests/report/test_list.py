"""Finding, filtering, printing and exporting the list, in the report and in the app alike."""

from datetime import timedelta

import numpy as np
import pytest
from playwright.sync_api import expect
from report.schools import AS_OF, all_text, painted, read_rows, write_rows, write_school
from served import administrator, serving

import stopout

SEARCHES = {
    "O\N{RIGHT SINGLE QUOTATION MARK}Brien": "Pat O'Brien",
    "García, José": "José García-Núñez",
    "Soren": "Søren Holm",
    "Lukasiewicz": "Jan Łukasiewicz",
    "Yildiz": "Ece Y\u0131ld\u0131z",
}
NEVER_CAME = 520
"""Enough to need two of the server's answers."""


@pytest.fixture(scope="module")
def school(tmp_path_factory):
    """Learners 0 and 1 have both tutors, in one cell and on two rows. Learner 2 has two addresses, and 5 is one."""
    folder = tmp_path_factory.mktemp("school")
    log, roster = write_school(folder, {"Algebra": 40, "Botany": 30}, ("Anne Archer", "Bo Baker"))
    people = read_rows(roster)
    for person, name in zip(people, SEARCHES.values(), strict=False):
        person["name"] = name
    people[0]["tutor"], people[2]["tutor"], people[4]["tutor"] = "Bo Baker; Anne Archer", "anne archer", "Archer, Anne"
    people[2] |= {"email": "one@example.org; two@example.org", "phone": "+44 (0)20 7946 0000"}
    log.write_text(log.read_text().replace(people[5]["learner_id"], "own@example.org"))
    people[5] |= {"learner_id": "own@example.org", "email": ""}
    people.append(people[1] | {"tutor": "Anne Archer"})
    blank = dict.fromkeys(people[0], "") | {"course_id": "Botany"}
    people += [blank | {"learner_id": f"late-{number}"} for number in range(NEVER_CAME)]
    write_rows(roster, {name: [each[name] for each in people] for name in people[0]})
    stopout.predict(log, as_of=AS_OF, roster=roster, out=folder, split_by="tutor", top=8)
    return folder


@pytest.fixture(scope="module", params=["report", "app"])
def site(request, school):
    """The list's address, the cookies that open it, and its rows."""
    if request.param == "report":
        yield (school / "report.html").as_uri(), [], read_rows(school / "at_risk.csv")
        return
    stopout.add(school / "private-log.csv", roster=school / "roster.csv", home=school / "home")
    stopout.run(home=school / "home", as_of=AS_OF - timedelta(7), top=8)  # so that some are new
    stopout.run(home=school / "home", as_of=AS_OF, top=8, out=school / "run")
    with serving(school / "home") as link:
        owner = administrator(link)
        url = f"http://{owner.host}/"
        cookies = [{"name": name, "value": value, "url": url} for name, value in owner.cookies.items()]
        yield url, cookies, read_rows(school / "run/at_risk.csv")


@pytest.fixture(scope="module")
def tab(browser, site):
    with browser.new_context() as context:
        context.add_cookies(site[1])
        yield context.new_page()


@pytest.fixture
def page(tab, site):
    trouble = []
    tab.on("pageerror", lambda error: trouble.append(error))
    tab.set_viewport_size({"width": 1300, "height": 800})
    tab.emulate_media(color_scheme="light", forced_colors="none")
    tab.goto("about:blank")
    tab.goto(site[0])
    tab.locator("#loading").wait_for(state="detached")
    yield tab
    assert trouble == []


def press(page, label):
    page.locator("#learners").get_by_role("button", name=label).press("Enter")


def on_paper(page, expression):
    """The value of some JavaScript at the moment of the browser's own Print."""
    page.evaluate(f"addEventListener('beforeprint', () => {{ window.printed = {expression} }}, {{ once: true }})")
    page.pdf(page_ranges="1")
    return page.evaluate("printed")


def test_each_tutor_gets_one_report_with_the_learners_whom_they_share(school):
    anne, bo, nobody = map(all_text, sorted((school / "reports").iterdir()))
    seen = [(name in anne, name in bo, name in nobody) for name in SEARCHES.values()]
    shared, annes, bos = (True, True, False), (True, False, False), (False, True, False)
    assert seen == [shared, shared, annes, bos, annes]
    (row,) = (row for row in read_rows(school / "at_risk.csv") if row["name"] == "Pat O'Brien")
    assert [(school / file).is_file() for file in row["report"].split("; ")] == [True, True]


def test_search_finds_names_as_they_are_typed_and_says_when_a_filter_hides_one(page):
    for typed, name in SEARCHES.items():
        page.fill("#search", typed)
        expect(page.locator("#list .name")).to_have_text([name])
    page.get_by_label("Filter by tutor").select_option("Bo Baker")
    expect(page.locator("#nobody")).to_contain_text("The filters hide 1 matching learner")
    press(page, "Show every match")
    expect(page.locator("#list .name")).to_have_text([name])


def test_the_headline_and_courses_follow_filters_that_survive_a_reload_and_can_be_cleared(page, site):
    whole, menu = page.locator(".lead").inner_text(), page.get_by_label("Filter by tutor")
    expect(menu.locator("option")).to_have_text(["All tutors", "Anne Archer", "Bo Baker", "No tutor"])
    flagged = [row for row in site[2] if row["flagged"] == "true" and "Anne Archer" in row["tutor"]]
    new = [row for row in flagged if row["newly_at_risk"] == "true"]
    assert 0 < len(new) < len(flagged) < 16
    menu.select_option("Anne Archer")
    press(page, "New only")
    page.reload()
    expect(page.locator("#list .name")).to_have_count(len(new))
    headline = on_paper(page, "document.querySelector('.lead').innerText")
    assert headline.startswith(f"{len(flagged)} of ") and "(Anne Archer)" in headline
    assert sum(map(int, page.locator("#overview tbody b").all_text_contents())) == len(flagged)
    page.get_by_label("Filter by course").select_option("Algebra")
    expect(page.locator("#overview tbody b")).to_have_text([str(sum(r["course_id"] == "Algebra" for r in flagged))])
    press(page, "Clear filters")
    expect(page.locator(".lead")).to_have_text(whole)
    expect(page.locator("#list .name")).to_have_count(16)


def test_next_moves_the_focus_to_the_new_rows_and_print_has_them_all(page, site):
    press(page, "Everyone")
    expect(page.locator("#list .name")).to_have_count(25)
    first = page.locator("#list .name").first.text_content()
    press(page, "Next")
    expect(page.locator("#list tbody a").first).to_be_focused()
    expect(page.locator(":focus")).to_be_in_viewport()
    printed = on_paper(page, "[...document.querySelectorAll('#list .name')].map((name) => name.textContent)")
    assert printed[0] == first and sorted(printed) == sorted(row["name"] or row["learner_id"] for row in site[2])
    expect(page.locator("#learners .pager")).to_contain_text("26 to 50")


def test_an_export_is_named_for_its_filter_and_has_the_columns_on_screen(page):
    for tutor, name in {"Anne Archer": "anne-archer", "Bo Baker": "bo-baker"}.items():
        page.get_by_label("Filter by tutor").select_option(tutor)
        expect(page.locator(".lead")).to_contain_text(tutor)
        with page.expect_download() as download:
            press(page, "Export CSV")
        assert download.value.suggested_filename == f"stopout-{AS_OF}-to-contact-{name}.csv"
        rows = read_rows(download.value.path())
        assert [row["name"] for row in rows] == page.locator("#list .name").all_text_contents()
        assert all(row[column] for row in rows for column in ("last_seen", "phone", "reasons", "next_step"))


def test_addresses_and_phone_numbers_are_links(page):
    links = {"Soren": ["mailto:one@example.org", "mailto:two@example.org", "tel:+442079460000"]}
    for typed, wanted in (links | {"own@": ["mailto:own@example.org"]}).items():
        page.fill("#search", typed)
        expect(page.locator("#list .quiet a")).to_have_count(len(wanted))
        assert [link.get_attribute("href") for link in page.locator("#list .quiet a").all()] == wanted


def test_a_phone_shows_every_tab_and_forced_colours_keep_the_bars(page):
    page.set_viewport_size({"width": 390, "height": 800})
    page.emulate_media(forced_colors="active")
    boxes = [tab.bounding_box() for tab in page.locator("#views button").all()]
    assert len(boxes) == 6 and all(0 <= box["x"] <= 390 - box["width"] for box in boxes)
    for bar in ("#list .bars i", ".meter i"):
        colour = page.locator(bar).first.evaluate("bar => getComputedStyle(bar).backgroundColor")
        assert "255, 255, 255" not in colour and not colour.startswith("rgba")


def test_a_table_that_scrolls_sideways_keeps_its_first_column_in_view(page):
    page.set_viewport_size({"width": 280, "height": 800})
    heading = page.locator("#record tbody th").first
    before = heading.bounding_box()["x"]
    assert page.locator("#record .scroll").evaluate("box => (box.scrollLeft = 999, box.scrollLeft)") > 0
    assert heading.bounding_box()["x"] == pytest.approx(before, abs=1)


def test_the_dark_theme_reaches_the_charts_and_paper_is_light_with_its_sections_open(page):
    ink = "getComputedStyle(document.body).color.match(/\\d+/g).map(Number)"
    pixels = "document.querySelector('#activity canvas').toDataURL()"
    light = on_paper(page, pixels)
    page.emulate_media(color_scheme="dark")
    assert np.mean(page.evaluate(ink)) > 200
    page.evaluate("new Promise(requestAnimationFrame)")
    assert painted(page.locator("#activity"), "accent")
    colour, chart, is_open = on_paper(page, f"[{ink}, {pixels}, document.querySelector('#trends details').open]")
    assert np.mean(colour) < 60 and chart == light and is_open
    expect(page.locator("#trends details table")).to_be_hidden()
