"""Unpacking archives and workbooks into the scratch folder. Gzip that DuckDB can stream is left as it is."""

import bz2
import lzma
import re
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO

from isal import igzip, isal_zlib

from stopout.core.errors import StopoutError
from stopout.engine.shards import in_threads
from stopout.engine.workspace import Workspace
from stopout.sources.files import limits, text
from stopout.sources.files.finding import NEVER_LOGS, File, scratch_file
from stopout.sources.files.sheets import refuse_vast_sheets, sheets_as_csv

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

DECOMPRESSORS: dict[bytes, Callable] = {
    rb"BZh.1AY&SY": bz2.open,
    rb"\xfd7zXZ\0": lzma.open,
    rb"\x28\xb5\x2f\xfd": zstd.open,
}
"""By the pattern of a file's first bytes, since names cannot be trusted."""
BAD_STREAM: tuple = (EOFError, igzip.BadGzipFile, isal_zlib.error, lzma.LZMAError, zlib.error, zstd.ZstdError)
OLD_EXCEL = b"\xd0\xcf\x11\xe0"
WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
CHUNK_BYTES = 1 << 20


@contextmanager
def refusing_damage(file: File) -> Iterator[None]:
    """Turn a failure to unpack `file` into a `StopoutError`."""
    try:
        yield
    except (*BAD_STREAM, tarfile.TarError, zipfile.BadZipFile) as error:
        raise StopoutError(f"{file.label} is damaged or cut short ({error}). Download it again.") from error


def unpack(files: Iterable[File], workspace: Workspace) -> list[File]:
    """The plain files inside each of `files`, or the file itself."""
    unpacked = in_threads(lambda file: _Unpacking(file, workspace).files(file), files, workspace.limits.threads)
    return [member for members in unpacked for member in members]


class _Unpacking:
    """The unpacking of one file, with one budget for all that comes out of it, however deeply nested."""

    def __init__(self, outermost: File, workspace: Workspace) -> None:
        self.label = outermost.label
        self.workspace = workspace
        self.bytes_left = max(limits.SMALL_EXPANSION_BYTES, limits.EXPANSION * outermost.path.stat().st_size)
        self.members_left = limits.ARCHIVE_MEMBERS

    def files(self, file: File, depth: int = 0) -> list[File]:
        if depth > limits.ARCHIVE_DEPTH:
            raise StopoutError(f"{self.label} nests archives more than {limits.ARCHIVE_DEPTH} deep. Unpack it first.")
        with refusing_damage(file):
            members = self._members(file)
        return [file] if members is None else [found for each in members for found in self.files(each, depth + 1)]

    def _members(self, file: File) -> list[File] | None:
        """None for a file that is read as it stands."""
        with text.open_bytes(file.path) as stream:
            start = stream.read(text.HEAD_BYTES)
        if start.startswith((b"ustar\0", b"ustar  \0"), 257):
            return self._tar(file)
        if text.is_gzip(file.path):
            if not text.is_streamed(start):
                return [self._copy(text.open_bytes(file.path), file.label)]
            self._measure_gzip(file.path)
        elif start.startswith(OLD_EXCEL):
            return sheets_as_csv(file, self.workspace)
        elif start.startswith((b"PK\x03\x04", b"PK\x05\x06")):
            return self._zip(file)
        for magic, decompress in DECOMPRESSORS.items():
            if re.match(magic, start):
                return [self._copy(decompress(file.path), file.label)]
        return None

    def _measure_gzip(self, path: Path) -> None:
        """The last four bytes state the size, but are nonsense in a cut file. So a large size is measured."""
        with path.open("rb") as stream:
            stream.seek(-4, 2)
            stated = int.from_bytes(stream.read(), "little")
        if stated > self.bytes_left:
            with text.open_bytes(path) as stream:
                while chunk := stream.read(CHUNK_BYTES):
                    self._spend(len(chunk))

    def _zip(self, file: File) -> list[File]:
        with zipfile.ZipFile(file.path) as archive:
            entries = [entry for entry in archive.infolist() if not entry.is_dir()]
            self._spend(sum(entry.file_size for entry in entries), len(entries))
            if WORKBOOK_PARTS.intersection(archive.namelist()):
                refuse_vast_sheets(archive, file)
                return sheets_as_csv(file, self.workspace)
            try:
                wanted = (entry for entry in entries if _wanted(entry.filename))
                return [self._copy(archive.open(each), f"{file.label}/{each.filename}", paid=True) for each in wanted]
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

    def _copy(self, stream: IO[bytes], label: str, paid: bool = False) -> File:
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
