"""Unpacking archives and workbooks into the scratch folder. Gzip that DuckDB can stream is left as it is."""

import bz2
import gzip
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO

from stopout.core.errors import StopoutError
from stopout.engine.shards import in_threads
from stopout.engine.workspace import Workspace
from stopout.sources.files import limits, text
from stopout.sources.files.finding import NEVER_LOGS, File, scratch_file
from stopout.sources.files.sheets import refuse_vast_sheets, sheets_as_csv

DAMAGED = (EOFError, gzip.BadGzipFile, lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile, zlib.error)
OLD_EXCEL = b"\xd0\xcf\x11\xe0"
WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
CHUNK_BYTES = 1 << 20


@contextmanager
def refusing_damage(file: File) -> Iterator[None]:
    """Put a failure to unpack `file` into words."""
    try:
        yield
    except DAMAGED as error:
        raise StopoutError(f"{file.label} is damaged or cut short ({error}). Download it again.") from error


def unpack(files: Iterable[File], workspace: Workspace) -> list[File]:
    """The plain files inside each of `files`, or the file itself."""

    def members(file: File) -> list[File]:
        return list(_Unpacking(file, workspace).files(file, depth=0))

    return [member for found in in_threads(members, files, workspace.limits.threads) for member in found]


class _Unpacking:
    """One budget covers all that comes out of a file, however it is nested."""

    def __init__(self, outermost: File, workspace: Workspace) -> None:
        self.label = outermost.label
        self.workspace = workspace
        self.bytes_left = max(limits.SMALL_EXPANSION_BYTES, limits.EXPANSION * outermost.path.stat().st_size)
        self.members_left = limits.ARCHIVE_MEMBERS

    def files(self, file: File, depth: int) -> Iterator[File]:
        if depth > limits.ARCHIVE_DEPTH:
            raise StopoutError(f"{self.label} nests archives more than {limits.ARCHIVE_DEPTH} deep. Unpack it first.")
        with refusing_damage(file):
            members = self._members(file)
        if members is None:
            yield file
        for member in members or ():
            yield from self.files(member, depth + 1)

    def _members(self, file: File) -> list[File] | None:
        with file.path.open("rb") as stream:
            magic = stream.read(10)
        if magic.startswith(OLD_EXCEL):
            return sheets_as_csv(file, self.workspace)
        if magic.startswith((b"PK\x03\x04", b"PK\x05\x06")):
            return self._zip(file)
        if magic.startswith((b"\xfd7zXZ\0", b"\x28\xb5\x2f\xfd")) or (magic[:3], magic[4:]) == (b"BZh", b"1AY&SY"):
            return [self._stream(file, magic)]
        with text.open_bytes(file.path) as inner:
            start = inner.read(text.HEAD_BYTES)
        if start[257:262] == b"ustar":
            return self._tar(file)
        if magic.startswith(text.GZIP):
            if not text.is_streamed(start):
                return [self._copy(gzip.open(file.path), file.label)]
            with file.path.open("rb") as stream:
                stream.seek(-4, 2)
                stated = int.from_bytes(stream.read(), "little")
            # The last bytes of a cut file state nonsense, so a large size is only a reason to measure.
            if stated > self.bytes_left:
                with gzip.open(file.path) as inner:
                    while chunk := inner.read(CHUNK_BYTES):
                        self._spend(len(chunk))
        return None

    def _zip(self, file: File) -> list[File]:
        with zipfile.ZipFile(file.path) as archive:
            entries = [entry for entry in archive.infolist() if not entry.is_dir()]
            self._spend(sum(entry.file_size for entry in entries), len(entries))
            if WORKBOOK_PARTS.intersection(archive.namelist()):
                refuse_vast_sheets(archive, file)
                return sheets_as_csv(file, self.workspace)
            try:
                return [
                    self._copy(archive.open(entry), f"{file.label}/{entry.filename}", paid=True)
                    for entry in entries
                    if _wanted(entry.filename)
                ]
            except RuntimeError as error:
                raise StopoutError(f"{file.label} has a password or an unusual packing. Unpack it first.") from error

    def _tar(self, file: File) -> list[File]:
        members = []
        with tarfile.open(file.path) as archive:
            for entry in archive:
                self._spend(entry.size, 1)
                if entry.isfile() and _wanted(entry.name) and (stream := archive.extractfile(entry)):
                    members.append(self._copy(stream, f"{file.label}/{entry.name}", paid=True))
        return members

    def _stream(self, file: File, magic: bytes) -> File:
        if magic.startswith(b"BZh"):
            return self._copy(bz2.open(file.path), file.label)
        if magic.startswith(b"\xfd"):
            return self._copy(lzma.open(file.path), file.label)
        import pyarrow

        return self._copy(pyarrow.input_stream(file.path, compression="zstd"), file.label)

    def _copy(self, stream: IO[bytes] | gzip.GzipFile, label: str, paid: bool = False) -> File:
        path = scratch_file(self.workspace.scratch, Path(label).parent.parts)
        with stream, path.open("wb") as copy:
            while chunk := stream.read(CHUNK_BYTES):
                self._spend(0 if paid else len(chunk))
                copy.write(chunk)
        return File(path, label)

    def _spend(self, size: int, members: int = 0) -> None:
        self.bytes_left -= size
        self.members_left -= members
        if self.bytes_left < 0:
            raise StopoutError(f"{self.label} expands to over {limits.EXPANSION} times its size, which no log does.")
        if self.members_left < 0:
            raise StopoutError(f"{self.label} holds over {limits.ARCHIVE_MEMBERS:,} files. Unpack it first.")


def _wanted(name: str) -> bool:
    return not any(part.startswith(NEVER_LOGS) and part != ".." for part in PurePosixPath(name).parts)
