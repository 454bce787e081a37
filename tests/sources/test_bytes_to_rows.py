"""Every row of a file is read or counted as left out, and a bad one changes no other."""

import csv
import gzip
import io
import json
import random
import shutil
from collections import Counter

import duckdb
import openpyxl
import pytest

from stopout import StopoutError
from stopout.sources.files import text

PLAIN = ("ann", "bob", "cy")
WESTERN = ("José", "Zoë", "Müller", "bob")
STYLES = {
    "bare": (PLAIN, "utf-8", {}),
    "accents": (WESTERN, "utf-8", {"lineterminator": "\n"}),
    "Excel": (WESTERN, "cp1252", {"delimiter": ";"}),
    "quoted": (WESTERN, "utf-8", {"quoting": csv.QUOTE_ALL}),
    "tabs": (PLAIN, "utf-8", {"delimiter": "\t", "lineterminator": "\n"}),
    "JSON": (WESTERN, "utf-8", None),
}
NOTES = ("", "seen", "a, b; c", 'the "kiln"', "two\nlines")


def spoiled_log(style, byte, chance):
    """A log with `byte` put into one row, and the events of the other rows."""
    names, encoding, dialect = STYLES[style]
    header, lines, events = ("user", "note", "time"), [], []
    spoiled = chance.choice([0, 59, chance.randrange(60), chance.randrange(60)])
    notes = chance.choice([NOTES, NOTES[:2]])

    def line(row):
        if dialect is None:
            return json.dumps(dict(zip(header, row, strict=True)), ensure_ascii=False).encode() + b"\n"
        csv.writer(stream := io.StringIO(), **dialect).writerow(row)
        return stream.getvalue().encode(encoding)

    for number in range(60):
        name, time = chance.choice(names), f"2024-01-13 10:{number:02}:00"
        lines.append(line((name, chance.choice(notes[:4] if number == spoiled else notes), time)))
        if number != spoiled:
            events.append(("course", name, time, "other"))
    row = lines[spoiled]
    at = chance.choice([0, row.index(b"2024"), chance.randrange(len(row.rstrip()))])
    lines[spoiled] = row[:at] + byte + row[at:]
    return (b"" if dialect is None else line(header)) + b"".join(lines), events


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("byte", [b'"', b"\xe9", b"\x81", b"\0"])
@pytest.mark.parametrize("seed", range(2))
def test_one_bad_byte_or_stray_quote_changes_one_row_at_most(style, byte, seed, read, write, monkeypatch):
    monkeypatch.setattr(text, "BLOCK_BYTES", 50)
    content, others = spoiled_log(style, byte, random.Random(f"{style} {byte} {seed}"))
    plain, packed = read(write(content)), read(write(gzip.compress(content)))
    assert not Counter(others) - Counter(plain.events)
    assert len(plain.events) + sum(plain.left_out.values()) == 60
    assert (packed.events, packed.left_out) == (plain.events, plain.left_out)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_stray_quote_loses_nothing_of_a_file_longer_than_the_longest_line(pack, read, write):
    rows = b"a,2024-01-01,%b\n" % (b"x" * 2000) * 3000
    result = read(write(pack(b"user,time,note\n" + rows + b'b,2024-01-02,"open\n' + rows)))
    assert (len(result.events), result.left_out) == (6001, {})


def test_cells_of_several_lines_shift_no_row(read, write):
    rows = f'"a\nb",2024-01-01,"{"x" * 300}\nand, more, of it\n"\n' * 30_000
    result = read(write(f'"A title\nof two lines",,\nuser,time,"the\nnote"\n{rows}'))
    assert (result.learners, len(result.events), result.left_out) == (["a\nb"], 30_000, {})


@pytest.mark.parametrize("size", [10**6, 3 * 10**6])
def test_a_vast_id_is_one_broken_line(size, read, write):
    rows = ["a,2024-01-01"] * 20
    result = read(write(["user,time", *rows, "x" * size + ",2024-01-01", *rows]))
    assert (len(result.events), result.left_out) == (40, {"broken line": 1})


FOREIGN = [
    ("cp1250", "Dvořák"),
    ("cp1250", "Wałęsa"),
    ("cp1251", "Иванова"),
    ("cp1253", "Γιώργος"),
    ("cp1254", "Y\u0131lmaz"),
    ("shift-jis", "佐藤花子"),
    ("gbk", "王小明"),
    ("mac-roman", "José"),
    ("cp850", "Müller"),
]


@pytest.mark.parametrize(("encoding", "name"), FOREIGN)
def test_another_code_page_is_refused_until_it_is_named(encoding, name, read, write):
    path = write(("user,time\n" + f"{name},2024-01-01\nbob,2024-01-01\n" * 10).encode(encoding))
    with pytest.raises(StopoutError, match=r"encoding is in doubt.*`encoding`"):
        read(path)
    beside = write(f"user,time\n{name},2024-01-02\n")
    assert set(read([path, beside], encoding=encoding).learners) == {name, "bob"}


def test_a_few_rows_from_another_code_page_are_left_out_and_not_garbled(read, write):
    result = read(write(("user,time\n" + "Wójcik,2024-01-01\n" * 9 + "Wałęsa,2024-01-01\n").encode("cp1250")))
    assert (result.learners, result.left_out) == (["Wójcik"], {"line in another encoding": 1})


def test_a_roster_in_another_code_page_than_the_log_is_refused_until_it_is_named(read, write):
    log, roster = write("user,time\nZoë,2024-01-01\n"), write("user,name\nZoë,Zoë Wałęsa\n".encode("cp1250"))
    with pytest.raises(StopoutError, match=r"line 2 .*`encoding`"):
        read(log, roster=roster)
    result = read(log, roster=roster, encoding="cp1250")
    assert (result.learners, [*result.log.roster.columns["name"]]) == (["Zoë"], ["Zoë Wałęsa"])


def test_an_unknown_encoding_is_named(read, write):
    with pytest.raises(StopoutError, match="`encoding` klingon is unknown"):
        read(write("user,time\na,2024-01-01\n"), encoding="klingon")


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_wide_unicode_needs_no_option(encoding, read, write):
    assert read(write("user\ttime\r\nŁucja\t2024-01-01\r\n".encode(encoding))).learners == ["Łucja"]


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_databases_tab_separated_export_has_no_quoting(pack, read, write):
    agents = ["x"] * 5 + ['"open', "x", '"a" b', 'shut"', "x"]
    lines = "".join(f"O\\'Neil\t\\N\t{agent}\t2024-01-01\n" for agent in agents)
    result = read(write(pack(f"user\tgroup\tagent\ttime\n{lines}".encode())))
    assert (result.learners, len(result.events), result.left_out) == (["O'Neil"], 10, {})


def statement(name, title="Kilns"):
    course = {"id": "https://example.org/c", "definition": {"type": "http://adlnet.gov/expapi/activities/course"}}
    return {
        "actor": {"account": {"homePage": "https://example.org", "name": name}},
        "verb": {"id": "http://id.tincanapi.com/verb/viewed"},
        "object": {"id": "https://example.org/page", "definition": {"name": {"en": title}}},
        "context": {"contextActivities": {"parent": [course]}},
        "result": {"extensions": {"https://example.org/x": {"items": [{"a": 1}]}}},
        "timestamp": "2024-01-01T10:00:00Z",
    }


def test_json_in_a_tab_separated_cell_may_be_escaped_or_not(read, write):
    cells = [json.dumps(statement(name, 'It\'s "hot"')) for name in "ab"]
    cells[0] = cells[0].replace("\\", "\\\\").replace("'", "\\'")
    result = read(write(["id\tevent", *(f"1\t{cell}" for cell in cells)]))
    assert (result.learners, result.left_out) == (["a", "b"], {})


def test_a_missing_page_is_noted_and_an_empty_last_page_is_no_fault(read, write):
    first = write([{"statements": [statement("a")], "more": "/next"}])
    assert any("one page of a longer result" in note for note in read(first).log.notes)
    result = read([first, write([{"statements": [], "more": ""}])])
    assert (result.learners, result.left_out) == (["a"], {})
    assert not any("page" in note or "Skipped" in note for note in result.log.notes)


def test_a_log_that_was_truncated_under_its_server_is_read(read, write):
    assert read(write(bytes(3_000_000) + b'{"user": "a", "time": "2024-01-01"}\n')).learners == ["a"]


def test_a_nul_in_a_table_of_courses_is_ignored(read, write):
    courses = write("course_id,breaks\nc,2024-01-08 to 2024-01-14\0\n")
    assert len(read(write("course,user,time\nc,a,2024-01-01\n"), courses=courses).log.schedules["c"].breaks) == 1


def test_a_table_may_have_over_a_thousand_columns(read, write):
    header = "user,time" + "".join(f",c{number}" for number in range(1100))
    assert read(write([header, "a,2024-01-01" + ",1" * 1100])).learners == ["a"]


def test_partition_folders_give_columns_even_in_an_archive(read, tmp_path):
    rows = "from (values ('007', 'a', '2024-01-01'), ('x/y', 'b', '2024-01-02')) as log(course, learner, time)"
    duckdb.sql(f"copy ({rows}) to '{tmp_path}/log' (format parquet, partition_by (course))")
    for log in (tmp_path / "log", shutil.make_archive(str(tmp_path / "packed"), "zip", tmp_path / "log")):
        assert [event[:2] for event in read(log).events] == [("007", "a"), ("x/y", "b")]


def test_a_long_id_in_a_workbook_is_refused_as_a_number_and_kept_as_text(read, tmp_path):
    def saved(learner):
        book = openpyxl.Workbook()
        for row in (["user", "time"], [learner, "2024-01-01"]):
            book.active.append(row)
        book.save(tmp_path / "log.xlsx")
        return tmp_path / "log.xlsx"

    assert read(saved("31070000000000100")).learners == ["31070000000000100"]
    with pytest.raises(StopoutError, match="rounded the ids"):
        read(saved(3.10700000000001e16))


def test_a_log_that_is_passed_over_for_its_name_is_noted(read, write, tmp_path):
    write("user,time\na,2024-01-01\n", "log.csv")
    write("user,time\nb,2024-01-01\n", "courses.csv")
    assert any("Skipped" in note and "courses.csv" in note for note in read(tmp_path).log.notes)
