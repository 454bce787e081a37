import csv
from datetime import datetime, timedelta

import pytest
from playwright.sync_api import expect
from served import serving

NOTE = "<img src=x onerror=alert(1)> rang twice"
MOST_TABS = 150


def moodle_export(folder):
    """A Logs report of five weeks, in which a third of the class fades. Nothing shows the teacher to be one."""
    lines = [
        [
            f"{datetime(2024, 1, 1, 9, user) + timedelta(day):%d/%m/%y, %H:%M:%S}",
            "The Teacher" if user == 30 else f"Learner {user}",
            *("-", "Course: Pottery", "System", "Course viewed"),
            f"The user with id '{user}' viewed the course with id '2'.",
            *("web", "192.0.2.1"),
        ]
        for day in reversed(range(35))
        for user in range(10, 31)
        if (day + user) % 2 and (user % 3 or day < 22)
    ]
    header = "Time,User full name,Affected user,Event context,Component,Event name,Description,Origin,IP address"
    path = folder / "logs_POT_20240205-0900.csv"
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([header.split(","), *lines])
    return path


def click(control):
    control.click()


def by_keyboard(control):
    """Tab until the control has the focus, and press Enter."""
    control.wait_for()
    element = control.element_handle()
    assert control.page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    for _ in range(MOST_TABS):
        if element.evaluate("control => control === document.activeElement"):
            return control.page.keyboard.press("Enter")
        control.page.keyboard.press("Tab")
    pytest.fail(f"Tab never reaches {control}")


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def drop_in(page, link, export, press=click):
    page.goto(link)
    with page.expect_file_chooser() as chooser:
        press(page.get_by_label("Activity log"))
    chooser.value.set_files(export)
    press(button(page, "Read the files"))


def show_everyone(page, press):
    page.locator("main[data-ready]").wait_for()
    press(page.locator("#views button", has_text="Everyone"))
    expect(page.locator("#list-title")).to_contain_text("Everyone")


def record_a_contact_and_restart(page, home, export, press, review=lambda: None):
    with serving(home) as link:
        drop_in(page, link, export, press)
        review()
        press(button(page, "Add and make the list"))
        show_everyone(page, press)
        first = page.locator("#list tbody a").first
        address = first.get_attribute("href")
        press(first)
        press(button(page.locator("#learner"), "Record contact"))
        press(page.locator("#contact textarea"))
        page.keyboard.type(NOTE)
        press(button(page, "Save contact"))
        expect(page.locator("#own-contacts")).to_contain_text(NOTE)
        expect(page.locator("#list")).to_contain_text("Contacted")
    with serving(home) as link:
        page.goto(link)
        show_everyone(page, press)
        press(page.locator(f'#list a[href="{address}"]'))
        expect(page.locator("#own-contacts")).to_contain_text(NOTE)
        return page.request.get(page.url.split("#")[0] + "learners?view=everyone").json()["rows"]


def test_from_an_export_to_a_kept_contact_on_a_phone_by_keyboard(page, tmp_path):
    def name_the_teacher():
        by_keyboard(page.get_by_label("Other staff"))
        page.keyboard.type("the teacher")

    page.set_viewport_size({"width": 390, "height": 800})
    rows = record_a_contact_and_restart(page, tmp_path / "home", moodle_export(tmp_path), by_keyboard, name_the_teacher)
    assert {row["name"] for row in rows} == {f"Learner {user}" for user in range(10, 30)}


def test_from_a_real_moodle_export_to_a_kept_contact(page, tmp_path, data):
    export = data / "moodle-site/exports/logs_POT26_20270104-1336.csv"
    untick = page.get_by_label("Noel Viewer").uncheck
    names = {row["name"] for row in record_a_contact_and_restart(page, tmp_path / "home", export, click, untick)}
    assert names & {"Sam Taylor", "Noel Viewer", "Tess Editor"} == {"Sam Taylor", "Noel Viewer"}


def test_doubts_are_settled_in_a_form_and_what_is_not_added_is_removed(page, tmp_path, monkeypatch):
    log, temporary = tmp_path / "clicks.csv", tmp_path / "temporary"
    log.write_text("Q1,Q2\n" + "".join(f"s{n},01/02/2024\n" for n in range(9)))
    temporary.mkdir()
    monkeypatch.setenv("TMPDIR", str(temporary))
    with serving(tmp_path / "home") as link:
        drop_in(page, link, log)
        page.get_by_label("Column of the learner").fill("Q1")
        expect(page.get_by_role("alert")).to_contain_text("clicks.csv is not a log")
        expect(page.get_by_role("alert")).not_to_contain_text(str(temporary))
        page.get_by_label("Column of the time").fill("Q2")
        button(page, "Read again").click()
        page.get_by_role("alert").filter(has_text="day or the month first").wait_for()
        page.get_by_label("Date order").select_option("dmy")
        button(page, "Read again").click()
        page.get_by_role("row", name="2024-02-01 2024-02-01 9").wait_for()
        assert [path.name for path in temporary.rglob("*.csv")] == ["clicks.csv"]
    assert list(temporary.iterdir()) == []


def test_earlier_lists_the_backtest_and_the_effect_open_and_a_failure_is_explained(page, team):
    page.goto(team.link)
    bar = page.get_by_role("navigation", name="App")
    bar.get_by_role("link", name="Lists").click()
    page.get_by_role("link", name="28 Jan 2024").click()
    page.locator("main[data-ready]").wait_for()
    expect(page.locator("#list tbody tr")).to_have_count(6)
    for section, start in (("Backtest", "Replay past weeks"), ("Effect", "Measure the effect")):
        bar.get_by_role("link", name=section).click()
        button(page, start).click()
        page.locator("footer", has_text="Made by stopout").wait_for(state="attached")
        expect(bar.locator("[aria-current=page]")).to_have_text(section)
    bar.get_by_role("link", name="Lists").click()
    page.get_by_role("link", name="Make a list").click()
    page.get_by_label("Last day known").fill("2030-01-01")
    button(page, "Make the list").click()
    page.get_by_role("heading", name="Making the list failed").wait_for()
    expect(page.get_by_role("alert")).to_contain_text("2030")
