import bz2
import gzip
import io
import lzma
import random
import tarfile
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stopout import StopoutError
from stopout.sources.files import limits

LOG = b"user,time\na,2024-01-01\nb,2024-01-02\n"
LONG_LOG = b"user,time\n" + b"".join(b"%d,2024-01-01\n" % n for n in range(20_000))


def zipped(**members):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stream.getvalue()


def tarred(name, content):
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode="w:gz") as archive:
        entry = tarfile.TarInfo(name)
        entry.size = len(content)
        archive.addfile(entry, io.BytesIO(content))
    return stream.getvalue()


# A frame of one stored block, as RFC 8878 lays it out.
ZSTD = b"\x28\xb5\x2f\xfd\x20" + bytes([len(LOG)]) + (len(LOG) << 3 | 1).to_bytes(3, "little") + LOG
PACKED = {
    "zstd": ZSTD,
    "bzip2": bz2.compress(LOG),
    "xz": lzma.compress(LOG),
    "tar": tarred("logs/log.csv", LOG),
    "nested": zipped(inner=zipped(log=gzip.compress(LOG))),
    "zip from a Mac": zipped(**{"log.csv": LOG, "__MACOSX/._log.csv": b"\0\5", "read me.txt": "Hello"}),
}


@pytest.mark.parametrize("packing", PACKED)
def test_archives_are_known_by_content(packing, read, write):
    assert read(write(PACKED[packing], "download")).learners == ["a", "b"]


def test_odd_names_are_not_taken_for_patterns_or_partitions(read, write, tmp_path):
    assert read(write(LOG, "c0=1/it's [2]*.csv")).learners == ["a", "b"]
    assert read(str(tmp_path / "**" / "*.csv")).learners == ["a", "b"]


def test_a_folders_other_files_are_skipped_with_a_note(read, write, tmp_path):
    write("course,user,time\nc,a,2024-01-01\n", "log.csv")
    for name, content in {"copy.csv": LOG, "empty.log": "", "notes.pdf": "%PDF-1.4", ".hidden": LOG}.items():
        write(content, name)
    result = read(tmp_path, roster=write("user,date\nz,2024-01-01\n", "class.csv"))
    assert (result.learners, result.log.files, len(result.log.notes)) == (["a"], 1, 3)


def test_many_files_of_one_shape_are_one_batch_and_an_odd_one_is_noticed(read, write, tmp_path):
    for number in range(30):
        write(gzip.compress(b"user,time\n%d,2024-01-01\n" % number), f"{number:02}.gz")
    write(gzip.compress(b"time,user\n2024-01-01,odd\n"), "25-odd.gz")
    result = read(tmp_path)
    assert (len(result.learners), len(result.log.batches), result.left_out) == (31, 2, {})


REFUSED = {
    "is empty": " \n",
    "header but no rows": "user,time\n",
    "not text": random.Random(0).randbytes(2000),
    "7z archive": b"7z\xbc\xaf\x27\x1c",
    "web page": "<!doctype html><title>Log in</title>",
    "damaged or cut short .*zip": zipped(log=LOG)[:60],
    "damaged or cut short": gzip.compress(LONG_LOG)[:-2000],
    "damaged or cut short .*end-of-stream": ZSTD[:-5],
    "is damaged or cut": gzip.compress(LONG_LOG)[:100] + bytes(range(256)) * 9,
    "damaged or cut Parquet": b"PAR1\0\0\0",
    "damaged or locked spreadsheet": zipped(**{"xl/workbook.xml": "<"}),
    "reaches to cell XFD99999": zipped(
        **{"xl/workbook.xml": "", "xl/worksheets/sheet1.xml": '<dimension ref="A1:XFD99999"/>'}
    ),
    "not valid JSON": '[{"user": "a", "time": "2024-01-01"}, {"user": ',
    "line of over 2 MB": "x" * (limits.LINE_BYTES + 1),
    "over 100 levels": '{"user": "a", "time": ' + "[" * 5000 + "]" * 5000 + "}\n",
    "more than 3 deep": zipped(a=zipped(a=zipped(a=zipped(a=LOG)))),
    "2 of the log's 3 rows .*impossible time.*1970": "user,time\na,2024-01-01\nb,1970-01-01\nc,2024-02-30\n",
    "2,000 of .*broken line": gzip.compress(LONG_LOG[: LONG_LOG.index(b"\n3000,")] + b"\ncut" * 2000),
    "is an SQL dump": "--\n-- A dump\n\nSET x = 0;\nCOPY log (a, b) FROM stdin;\nuser\ttime\n" + "a\t2024-01-01\n" * 9,
    "SQL dump. Load it": "/*!40101 SET NAMES utf8 */;\nINSERT INTO log (user, time) VALUES ('a', '2024-01-01');\n",
    "reaches to cell XFD3000": zipped(
        **{"xl/workbook.xml": "", "xl/worksheets/sheet1.xml": '<dimension ref="A1:XFD3000"/>'}
    ),
}


@pytest.mark.parametrize("message", REFUSED)
def test_bad_input_gets_a_message_that_names_the_cause(message, read, write):
    with pytest.raises(StopoutError, match=message):
        read(write(REFUSED[message]))


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lambda content: zipped(log=content)])
def test_expansion_is_limited(pack, read, write, monkeypatch):
    monkeypatch.setattr(limits, "SMALL_EXPANSION_BYTES", 100_000)
    with pytest.raises(StopoutError, match="expands to over"):
        read(write(pack(b"\n" * 2_000_000)))


def test_missing_things_are_named(read, write, tmp_path):
    for log, message in ((tmp_path / "nothing.csv", "no file or folder"), (tmp_path, "holds no files"), (3, "not int")):
        with pytest.raises(StopoutError, match=message):
            read(log)
    with pytest.raises(StopoutError, match="The formats are kdd2015"):
        read(write(LOG), format="blackboard")
    with pytest.raises(StopoutError, match="lacks the fields of `format` moodle"):
        read(write(LOG), format="moodle")


@pytest.mark.parametrize("endings", [(b"\n", b"\r\n"), (b"\r\n", b"\n")])
def test_line_endings_may_change_far_down_a_file(endings, read, write):
    result = read(write(LONG_LOG.replace(b"\n", endings[0]) + (b"a,2024-01-01" + endings[1]) * 2))
    assert (len(result.events), result.left_out) == (20_002, {})


def test_a_few_broken_lines_are_skipped_and_counted(read, write):
    result = read(write(LONG_LOG + b"cut\ny,2024-01-01,extra\nz,0000-00-00\n,2024-01-01\nuser,time\n"))
    assert len(result.events) == 20_000
    assert result.left_out == {"broken line": 2, "missing or impossible time": 1, "blank learner": 1}


def test_a_quote_that_is_never_closed_costs_its_line_at_most(read, write):
    rows = ["user,time,note", 'a,2024-01-01,"open', *["b,2024-01-02,x"] * 30, 'c,2024-01-03,"two\nlines"', 'd,"2024']
    result = read(write([*rows, "e,2024-01-04,x"]))
    assert (result.learners, len(result.events), result.left_out) == (["a", "b", "c", "e"], 33, {"broken line": 1})


def test_rows_between_two_stray_quotes_are_read(read, write):
    rows = ["user,time,note", 'a,2024-01-01,"open', *["b,2024-01-02,x"] * 30, 'c,2024-01-03,shut"']
    result = read(write(rows))
    assert (len(result.events), result.left_out) == (32, {})


@given(st.sampled_from([LOG, b'{"user": "a", "time": 1704067200}\n' * 3, zipped(a=LOG)]), st.data())
def test_a_damaged_file_is_read_or_refused_but_never_crashes(read, tmp_path_factory, content, data):
    at = data.draw(st.integers(0, len(content)))
    path = tmp_path_factory.mktemp("damaged") / "log"
    path.write_bytes(content[:at] + data.draw(st.binary(max_size=4)) + content[at + data.draw(st.integers(0, 9)) :])
    try:
        assert 1 <= len(read(path).events) <= 3
    except StopoutError as error:
        assert str(error).endswith(".")
