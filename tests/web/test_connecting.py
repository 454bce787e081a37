import base64
import html
import re
import time
from types import SimpleNamespace

import loopback
import pytest
from canvas_site import TOKEN, Canvas, Course, ago
from connectors.moodle_stand_in import PASSWORD, Invented
from playwright.sync_api import expect
from served import administrator, serving

import stopout

SERVERS_OWN = "the-servers-own-secret"


@pytest.fixture
def platform():
    """A Canvas course in which two of ten have stopped coming, and what each request to it was signed with."""
    course, signed = Course(5), []
    course.enrol(90, "Teacher")
    for user in range(1, 11):
        course.enrol(user, days=range(12 if user < 3 else 1, 30))
    canvas = Canvas(course)

    def answer(request):
        signed.append(request.headers["Authorization"])
        return canvas(request)

    with loopback.serving(answer) as url:
        yield SimpleNamespace(url=url, canvas=canvas, signed=signed)


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def followed(visitor, answer):
    """The page at which a job ends."""
    path = None
    while answer.status == 302 or 'id="step"' in answer.text:
        path = answer.headers["Location"] or path
        time.sleep(0.02)
        answer = visitor.get(path)
    return html.unescape(answer.text)


def test_from_the_first_visit_to_a_pulled_list_and_on_through_a_failure(page, platform, tmp_path):
    page.set_viewport_size({"width": 390, "height": 800})
    with serving(tmp_path / "home") as link:
        page.goto(link)
        page.get_by_role("link", name="Connect a platform").click()
        page.get_by_label("Platform").select_option("Canvas")
        page.get_by_label("Address").fill(platform.url)
        page.get_by_label("Token").fill("mistyped")
        button(page, "Connect and make the list").click()
        page.get_by_role("link", name="Go back").click()
        expect(page.get_by_label("Address")).to_have_value(platform.url)
        expect(page.get_by_label("Token")).to_have_value("")
        page.get_by_label("Token").fill(TOKEN)
        button(page, "Connect and make the list").click()
        page.locator("main[data-ready]").wait_for()
        expect(page.locator("#list")).to_contain_text("not seen for 11 days")
        expect(page.locator(".stale")).to_have_count(0)

        bar = page.get_by_role("navigation", name="App")
        for instead, warnings in (((500, {}, ""), 1), (None, 0)):
            platform.canvas.instead = lambda request, instead=instead: instead
            bar.get_by_role("link", name="Connect").click()
            button(page, "Pull now and make the list").click()
            page.get_by_role("heading", name="Pulling failed" if warnings else "Whom to contact").wait_for()
            bar.get_by_role("link", name="This week").click()
            page.locator("main[data-ready]").wait_for()
            expect(page.locator(".stale")).to_have_count(warnings)

        bar.get_by_role("link", name="Connect").click()
        expect(page.locator("main")).to_contain_text("Last pulled")
        assert TOKEN not in page.content()
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        button(page, f"Disconnect {platform.url}").click()
        page.get_by_role("heading", name="Your platform").wait_for()
    assert not any(TOKEN.encode() in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())


def test_no_secret_comes_back_in_a_page_and_the_servers_own_go_nowhere(platform, tmp_path, monkeypatch):
    monkeypatch.setenv("STOPOUT_TOKEN", SERVERS_OWN)
    monkeypatch.setenv("STOPOUT_PASSWORD", SERVERS_OWN)
    with serving(tmp_path / "home") as link:
        owner = administrator(link)
        for fields in (
            {"platform": "canvas", "url": platform.url},
            {"platform": "xapi", "url": platform.url, "user": "reader"},
            {"platform": "canvas", "url": platform.url, "token": "hush", "password": "hush"},
            {"platform": "canvas", "url": platform.url.replace("//", "//me:hush@")},
            {"platform": "canvas", "url": f"{platform.url}?access_token=hush"},
            {"platform": "none", "url": platform.url, "token": "hush", "password": "hush"},
        ):
            shown = followed(owner, owner.submit("/connect/", **fields))
            assert 'role="alert"' in shown and "did not expect" not in shown
            assert "hush" not in shown + owner.get("/connect/").text
    assert "Bearer hush" in platform.signed
    basic = base64.b64encode(f"reader:{SERVERS_OWN}".encode()).decode()
    assert not any(SERVERS_OWN in str(each) or basic in str(each) for each in platform.signed)


def test_stale_data_is_said_on_every_list_and_an_upload_still_makes_its_list(platform, tmp_path):
    home = tmp_path / "home"
    stopout.connect("canvas", platform.url, home=home, token=TOKEN)
    day = ago(3).date()
    stopout.run(home=home, as_of=day)
    platform.canvas.instead = lambda request: (500, {}, "")
    with pytest.raises(stopout.StaleError):
        stopout.run(home=home)
    with serving(home) as link:
        owner = administrator(link)
        tutor = owner.colleague("t", "Teacher 90")
        for path in ("/lists/", "/lists/1/"):
            assert re.search(f"{platform.url} is stale.*HTTP 500", owner.get(path).text)
            told = tutor.get(path).text
            assert f"is stale. The latest list is from {day.day} {day:%B %Y}." in told
            assert platform.url not in told and "HTTP 500" not in told

        rows = "".join(f"other,s{n},{ago(days).isoformat()}\n" for n in range(9) for days in range(1, 20))
        part = (
            f'Content-Disposition: form-data; name="log"; filename="log.csv"\r\n\r\ncourse_id,learner_id,time\n{rows}'
        )
        read = owner.post("/add/", f"--x\r\n{part}\r\n--x--\r\n", "multipart/form-data; boundary=x")
        followed(owner, read)
        review = owner.get(read.headers["Location"]).headers["Location"]
        assert "in 2 courses" in followed(owner, owner.submit(review, step="add"))


def test_a_teachers_own_password_is_asked_for_on_each_pull_and_never_taken_from_the_server(tmp_path, monkeypatch):
    monkeypatch.setenv("STOPOUT_PASSWORD", PASSWORD)
    moodle = Invented()
    with loopback.serving(moodle) as moodle.url, serving(tmp_path / "home") as link:
        owner = administrator(link)
        fields = {"platform": "moodle", "url": moodle.url, "user": "teacher", "password": PASSWORD, "timezone": "UTC"}
        assert "Whom to contact" in followed(owner, owner.submit("/connect/", **fields))
        (field,) = re.findall(r'name="(password_\d+)"', owner.get("/connect/").text)
        assert "which is not kept" in followed(owner, owner.submit("/connect/pull", **{field: ""}))
        shown = followed(owner, owner.submit("/connect/pull", **{field: PASSWORD}))
        assert "Whom to contact" in shown and "is stale" not in shown
        assert PASSWORD not in shown + html.unescape(owner.get("/connect/").text)
