from types import SimpleNamespace

import pytest
from logs import day, school
from report.conftest import browser  # noqa: F401
from served import administrator, serving

import stopout


@pytest.fixture(scope="session")
def team(tmp_path_factory):
    """A served school with two lists, some learners held back from the second, and a tutor for each half of them."""
    home, log = tmp_path_factory.mktemp("team") / "home", school()
    roster = log[["course_id", "learner_id"]].drop_duplicates().sort_values("learner_id").reset_index(drop=True)
    roster["tutor"] = ["Tutor A" if row % 2 else "Tutor B" for row in roster.index]
    roster["name"] = [f"{'Ámber' if row % 2 else 'Basalt'} {row:02}" for row in roster.index]
    roster["disability"] = "confidential"
    stopout.add(log, roster=roster, home=home)
    stopout.run(home=home, as_of=day(27), top=3)
    listed = stopout.run(home=home, as_of=day(34), top=12, hold_back=0.5, seed=1).to_pandas()
    with serving(home) as link:
        owner = administrator(link)
        yield SimpleNamespace(
            home=home,
            link=link,
            owner=owner,
            tutor=owner.colleague("a", "Tutor A"),
            listed=listed,
            own=listed[listed.tutor == "Tutor A"],
            others=listed[listed.tutor == "Tutor B"],
            api=owner.get("/").headers["Location"],
        )


@pytest.fixture
def page(browser):  # noqa: F811
    """The test fails if the page logs an error, opens an alert, or asks any other server for anything."""
    context, trouble = browser.new_context(viewport={"width": 1300, "height": 800}), []
    context.set_default_timeout(30_000)
    page = context.new_page()
    page.on("console", lambda message: message.type == "error" and trouble.append(message.text))
    page.on("pageerror", trouble.append)
    page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda request: request.url.startswith("http://127.0.0.1:") or trouble.append(request.url))
    yield page
    context.close()
    assert trouble == []
