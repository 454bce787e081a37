import shutil

import pytest
from logs import school

import stopout
from stopout.store.home import open_home


@pytest.fixture(scope="session")
def log():
    return school((30, 20), weeks=5)


@pytest.fixture(scope="session")
def roster(log):
    people = log[["course_id", "learner_id"]].drop_duplicates().sort_values("learner_id", ignore_index=True)
    numbers = people.learner_id.str[-4:]
    tutors = ["Tutor One", "tutor  ONE", "Tutor Two", "Tutor Two; One, Tutor"]
    return people.assign(
        name="Person No" + numbers, email="mail" + numbers + "@example.org", tutor=[tutors[n % 4] for n in people.index]
    )


@pytest.fixture(scope="session")
def templates(tmp_path_factory, log, roster):
    folder = tmp_path_factory.mktemp("homes")
    with open_home(folder / "empty"):
        shutil.copytree(folder / "empty", folder / "filled", ignore=shutil.ignore_patterns("stopout.sqlite3*"))
    shutil.copy(folder / "empty/stopout.sqlite3", folder / "filled")
    stopout.add(log, roster=roster, home=folder / "filled")
    return folder


@pytest.fixture
def empty(templates, tmp_path):
    """A home with nothing in it."""
    return shutil.copytree(templates / "empty", tmp_path / "empty")


@pytest.fixture
def home(templates, tmp_path):
    """A home with the log and the roster. That a copy works is what backups rest on."""
    return shutil.copytree(templates / "filled", tmp_path / "home")
