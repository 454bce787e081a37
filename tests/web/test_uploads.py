import time

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from stopout import StopoutError
from stopout.web import forms, uploads
from stopout.web.jobs import Jobs


def files_in(folder):
    return sorted(path.name for path in folder.rglob("*.csv"))


def test_an_abandoned_upload_is_removed_unless_it_is_being_read(tmp_path, monkeypatch):
    waiting = uploads.Uploads(tmp_path)
    left, busy = (waiting.receive({"log": [SimpleUploadedFile(name, b"x")]}) for name in ("left.csv", "busy.csv"))
    waiting.discard_abandoned()
    assert files_in(tmp_path) == ["busy.csv", "left.csv"]
    monkeypatch.setattr(uploads, "KEPT_SECONDS", -1)
    with waiting.using(busy.id):
        waiting.discard_abandoned()
    assert files_in(tmp_path) == ["busy.csv"]
    with pytest.raises(StopoutError, match="no longer here"):
        waiting.get(left.id)
    waiting.close()
    assert list(tmp_path.iterdir()) == []


def test_files_over_the_limit_together_are_refused(monkeypatch):
    monkeypatch.setattr(forms, "LIMIT_BYTES", 10)
    form = forms.FilesForm({}, {name: SimpleUploadedFile("a.csv", b"123456") for name in ("roster", "courses")})
    assert "over 2 GB" in form.non_field_errors()[0]


def test_the_server_refuses_a_larger_body_without_reading_it(team):
    assert team.owner.ask("POST", "/add/", headers={"Content-Length": str(3 * 10**9)}).status == 413


def test_a_job_that_breaks_says_so_and_the_next_still_runs(caplog):
    jobs = Jobs()
    broken, sound = jobs.start("One", "/", lambda progress: 1 / 0), jobs.start("Two", "/", lambda progress: "/next")
    deadline = time.monotonic() + 10
    while not sound.next_page and time.monotonic() < deadline:
        time.sleep(0.01)
    jobs.close()
    assert ("did not expect" in broken.problem, sound.next_page) == (True, "/next")
    assert "ZeroDivisionError" in caplog.text
