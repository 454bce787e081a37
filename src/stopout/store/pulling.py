"""Pulling from one platform into the home. Each piece is kept together with its cursor, so none is lost or doubled."""

from collections.abc import Generator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from django.db import transaction
from django.utils import timezone

from stopout import sources
from stopout.connectors import connector_for, explaining_failures
from stopout.connectors.connector import Piece, Site
from stopout.core.errors import StopoutError
from stopout.core.options import Options
from stopout.core.progress import Progress
from stopout.core.words import some
from stopout.engine.private_folders import private_folder
from stopout.engine.workspace import Limits, open_workspace
from stopout.store.connections import site_of
from stopout.store.forgotten import Erasures
from stopout.store.intake import Intake, tables_of, take_in_log, with_tables
from stopout.store.kept_log import COURSES, LOG, KeptLog
from stopout.store.models import Connection
from stopout.store.pulled_tables import with_pulled
from stopout.store.saving import save_sources

UNFINISHED = "Its latest pull has not come to its end."
MEMORY = "1GB"
"""Enough for any one piece."""


def pull_into(kept: KeptLog, connection: Connection, site: Site | None, limits: Options, progress: Progress) -> Intake:
    """Fetch and keep what is new. Call it inside `changing`. A failure is recorded on the connection, and raised."""
    began, total, erasures = timezone.now(), Intake(), Erasures.of_home()
    try:
        site = site or site_of(kept.home, connection)
        site = replace(site, timezone=kept.timezone_for(site.timezone))
        options = replace(limits, timezone=site.timezone, memory=limits.memory or MEMORY, scheduler=None)
        progress(f"Pulling from {site.url}", None)
        with private_folder(Limits.of(limits).scratch) as folder, closing(_pieces(site, connection, folder)) as pieces:
            for piece in pieces:
                total += _keep(piece, kept, connection, erasures, options)
                for path in filter(None, (*piece.log, piece.roster, piece.courses, piece.work)):
                    path.unlink(missing_ok=True)
    except StopoutError as error:
        Connection.objects.filter(pk=connection.pk).update(failure=str(error))
        raise
    Connection.objects.filter(pk=connection.pk).update(pulled_at=began, failure="")
    return total


def _pieces(site: Site, connection: Connection, folder: Path) -> Generator[Piece, None, None]:
    with explaining_failures(site):
        yield from connector_for(site).pull(site, connection.cursor, folder)


def _keep(piece: Piece, kept: KeptLog, connection: Connection, erasures: Erasures, options: Options) -> Intake:
    taken, read, held = Intake(), kept.starting_point(bool(piece.log)), kept.sources
    read.notes += piece.notes
    with open_workspace(**vars(Limits.of(options))) as workspace:
        if piece.log:
            first = connection.last_file if piece.continues and connection.last_file is not None else kept.next_file
            sources.open_log(list(piece.log), options, workspace, read)
            origin = connection.platform, connection.url
            source, tally = take_in_log(read, kept, erasures, workspace, options, first, piece.continues, *origin)
            sources.check_damage(tally, whole=False)
            _check_own_courses(read.courses, kept, connection)
            connection.last_file = source.content["next_file"] - 1
            taken = Intake(source.content["rows"])
            held = held + erasures.applied([source] if taken.new_rows else [])
        tables = replace(options, roster=piece.roster, courses=piece.courses, work=[piece.work] if piece.work else None)
        sources.read_tables([], read, tables, workspace)
    offered, aliases = tables_of(read), _aliases(piece, read)
    held = with_tables(held, erasures.applied([each for each in offered if each.kind == COURSES]))
    last_pull = (connection.pulled_at or timezone.now()).astimezone().date()
    held = with_pulled(held, erasures.applied([each for each in offered if each.kind != COURSES]), aliases, last_pull)
    with transaction.atomic():
        save_sources(held)
        connection.cursor, connection.failure = piece.cursor, UNFINISHED
        connection.save(update_fields=("cursor", "failure", "last_file"))
    kept.sources = held
    return replace(taken, notes=read.notes)


def _check_own_courses(courses: list[str], kept: KeptLog, connection: Connection) -> None:
    """Each site numbers its courses and people from 1, so two sites' courses with one id must not be merged."""
    others = set(Connection.objects.exclude(pk=connection.pk).values_list("url", flat=True))
    for log in kept.of_kind(LOG):
        if log.get("site") in others and (shared := sorted(set(courses).intersection(log["courses"]))):
            raise StopoutError(
                f"The home already pulls a course {some(shared)} from {log['site']}. If that is the same site, "
                "disconnect one of the two. If not, give each site its own `home`."
            )


def _aliases(piece: Piece, read: sources.Log) -> dict[str, str]:
    ids = dict(zip(piece.course_names, read.course_ids(list(piece.course_names)), strict=True))
    return {name: ids[id] or id for id, names in piece.course_names.items() for name in (id, *names)}
