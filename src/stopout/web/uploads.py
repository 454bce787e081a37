"""Files that were dropped in and wait to be added. They lie in private folders, and none stays behind."""

import secrets
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from django.core.files.uploadedfile import UploadedFile

from stopout.commands.inspect import Inspection
from stopout.core.errors import StopoutError
from stopout.engine.private_folders import private_folder
from stopout.web.jobs import Job

LIMIT_BYTES = 2 * 10**9
"""Of all the files in one upload. A large site's year fits when it is zipped."""
FORM_BYTES = 10**6
"""Room for what a browser wraps around them."""
MOST_FILES = 500
"""Each is held open while it arrives, and many systems allow 1,024 open files."""
KEPT_SECONDS = 3600
"""An upload that nobody has looked at for this long was abandoned."""
LONGEST_NAME_BYTES = 255
"""What file systems allow. A longer name keeps its end, which says what kind of file it is."""
GONE = "These files are no longer here: they were added, discarded, or left for over an hour."


@dataclass
class Upload:
    """The files of one upload, what the user has said about them, and how they were last read."""

    id: str
    folder: Path
    removal: ExitStack
    files: dict[str, list[Path]] = field(default_factory=dict)
    """By what they were given as: log, roster, courses or work."""
    answers: dict[str, Any] = field(default_factory=dict)
    inspection: Inspection | None = None
    problem: StopoutError | None = None
    touched: float = field(default_factory=time.monotonic)
    in_use: bool = False
    job: Job | None = None
    """The latest work on it."""

    @property
    def tables(self) -> dict[str, Any]:
        """The options `roster`, `courses` and `work`, where a file was given."""
        single = {name: paths[0] for name in ("roster", "courses") if (paths := self.files.get(name))}
        return single | ({"work": self.files["work"]} if self.files.get("work") else {})

    def without_folders(self, message: object) -> str:
        """A message that calls each file by the name that the user knows."""
        text = str(message)
        for paths in self.files.values():
            for path in paths:
                text = text.replace(str(path), path.name)
        return text


class Uploads:
    """The uploads that wait in `folder`."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._uploads: dict[str, Upload] = {}
        self._lock = threading.RLock()

    def receive(self, files: Mapping[str, Sequence[UploadedFile]]) -> Upload:
        """Keep the files, each under its own name, since a log may take its course from that."""
        with ExitStack() as removal:
            folder = removal.enter_context(private_folder(self._folder))
            paths = {
                kind: [_save(file, folder / f"{kind}-{number}") for number, file in enumerate(given)]
                for kind, given in files.items()
            }
            upload = Upload(secrets.token_hex(8), folder, removal.pop_all(), paths)
        with self._lock:
            self._uploads[upload.id] = upload
        return upload

    def get(self, id: str) -> Upload:
        """An upload, which is now kept for another hour."""
        with self._lock:
            if id not in self._uploads:
                raise StopoutError(GONE)
            self._uploads[id].touched = time.monotonic()
            return self._uploads[id]

    @contextmanager
    def using(self, id: str) -> Iterator[Upload]:
        """An upload that is not taken for abandoned, however long the work on it lasts."""
        upload = self.get(id)
        upload.in_use = True
        try:
            yield upload
        finally:
            upload.touched, upload.in_use = time.monotonic(), False

    def discard(self, id: str) -> None:
        """Remove an upload's files."""
        with self._lock:
            if upload := self._uploads.pop(id, None):
                upload.removal.close()

    def discard_abandoned(self) -> None:
        """Remove those that nobody has looked at for `KEPT_SECONDS`."""
        with self._lock:
            for upload in list(self._uploads.values()):
                if not upload.in_use and time.monotonic() - upload.touched > KEPT_SECONDS:
                    self.discard(upload.id)

    def close(self) -> None:
        """Remove them all."""
        for id in list(self._uploads):
            self.discard(id)


def _save(file: UploadedFile, folder: Path) -> Path:
    folder.mkdir()
    # Django has taken any folders off the name.
    path = folder / (file.name or "file").encode()[-LONGEST_NAME_BYTES:].decode(errors="ignore")
    with path.open("wb") as saved:
        saved.writelines(file.chunks())
    return path
