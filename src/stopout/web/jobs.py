"""Long work, done one job at a time beside the requests, with its progress kept for a page to show."""

import logging
import secrets
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from django.db import connections

from stopout.core.errors import StopoutError
from stopout.core.progress import Progress

JOBS_KEPT = 100
"""A finished job is of use only until its page has moved on."""
UNEXPECTED = "Something went wrong that stopout did not expect. The terminal that runs it has the details."

logger = logging.getLogger(__name__)


class Stopping(BaseException):
    """Unwinds a job when the server stops, as Ctrl-C would on the command line."""


@dataclass
class Job:
    """One piece of long work. It ends with either `next_page` or `problem`."""

    title: str
    back: str
    """The page from which to try again."""
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    step: str = "Waiting for other work to finish"
    done: float | None = None
    next_page: str | None = None
    problem: str | None = None


class Jobs:
    """The queue of jobs. One runs at a time, since each may use all the memory and processors."""

    def __init__(self) -> None:
        self._worker = ThreadPoolExecutor(1, "stopout-job")
        self._stopping = threading.Event()
        self._jobs: dict[str, Job] = {}

    def start(self, title: str, back: str, work: Callable[[Progress], str]) -> Job:
        """Queue `work`, which returns the address of the page that shows its result."""
        job = Job(title, back)
        self._jobs[job.id] = job
        for old in list(self._jobs)[:-JOBS_KEPT]:
            self._jobs.pop(old, None)
        self._worker.submit(self._run, job, work)
        return job

    def get(self, id: str) -> Job | None:
        """The job, unless it is old or from before a restart."""
        return self._jobs.get(id)

    def close(self) -> None:
        """Drop the jobs that wait, and stop the one under way at its next step."""
        self._stopping.set()
        self._worker.shutdown(cancel_futures=True)

    def _run(self, job: Job, work: Callable[[Progress], str]) -> None:
        def progress(step: str, done: float | None) -> None:
            if self._stopping.is_set():
                raise Stopping
            job.step, job.done = step, done

        try:
            progress("Starting", None)
            job.next_page = work(progress)
        except StopoutError as error:
            job.problem = str(error)
        except Exception:
            logger.exception("%s failed", job.title)
            job.problem = UNEXPECTED
        finally:
            connections.close_all()
