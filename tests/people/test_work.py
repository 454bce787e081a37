"""Work, marks and outcomes, from the user's tables and from the log."""

import numpy as np
import pandas as pd
import pytest
from logs import DAY_0, day, visits

import stopout
from stopout.activity.history import open_history
from stopout.core.days import NEVER
from stopout.core.errors import StopoutError
from stopout.core.options import Options

LOG = visits({name: range(0, 60, 3) for name in ("ana", "bo", "cy")})
WORK = """learner_id,item,due,weight,submitted,score,marked
,Essay,2024-01-20,40,,,
ana,Essay,,,2024-01-19,7.5,2024-01-25
bo,Essay,2024-01-27,,2024-01-29,5,
"""
ENTRIES = {
    ("ana", "Essay"): {"submitted": 18, "marked": 24, "score": 7.5},
    ("bo", "Essay"): {"submitted": 28, "due": 26, "marked": 42, "score": 5},
}


def entries_of(work):
    """Each entry's facts, with days counted from the start."""
    rows = pd.DataFrame(work.entries).to_dict("records")
    return {
        (work.learner_ids[row.pop("learner")], work.items["name"][row.pop("item")]): {
            name: value if name == "score" else max(value - DAY_0, -1) for name, value in row.items() if value < NEVER
        }
        for row in rows
    }


@pytest.fixture
def known(tmp_path):
    """The snapshot and notes of a day, given tables as text."""

    def known(on=59, log=LOG, **options):
        for name, table in {"log": log, **options}.items():
            if isinstance(table, str):
                (path := tmp_path / f"{name}.csv").write_text(table, encoding="utf-8")
                options[name] = path
        with open_history(options.pop("log", log), Options(threads=1, **options)) as history:
            (snapshot,) = history.snapshots(DAY_0 + on).gather(lambda snapshot: snapshot)
            return snapshot, " ".join(history.reading_notes(DAY_0 + on)), history.results_on(DAY_0 + on)

    return known


@pytest.mark.parametrize(
    "table",
    [
        WORK,
        WORK.replace("7.5", "\uff17.\uff15") + "Total,,,40,,12.5,\n,,-,,-,,\n",
        WORK + "ana,essay,,,2024-01-22,9,2024-02-01\n,Essay,2024-01-20,,,,\ncy,Essay,2024-01-20,,-,-,\n",
        "Marks, spring\n\nID;Student;Assignment;Due date;Weighting;Handed in;Grade;Graded on\n"
        "1;;Essay;20.01.2024;40%;;;\n"
        "2;ANA;Essay;;;19.01.2024 23:10;7,5;25.01.2024\n3;bo;Essay;27.01.2024;;29.01.2024 08:00;5/10;n/a\n",
    ],
)
def test_a_table_gives_items_submissions_own_dates_and_marks(known, table):
    snapshot = known(work=table)[0]
    work = snapshot.work["c"]
    assert [column.tolist() for column in work.items.values()] == [["Essay"], [DAY_0 + 19], [40], [NEVER]]
    assert entries_of(work) == ENTRIES
    assert [date.isoformat() for date in snapshot.schedules["c"].deadlines] == ["2024-01-20"]


def test_given_deadlines_outrank_the_due_dates(known):
    snapshot = known(work=WORK, courses="course,deadlines\nc,2024-02-02\n")[0]
    assert [date.isoformat() for date in snapshot.schedules["c"].deadlines] == ["2024-02-02"]


def test_scores_of_one_item_share_a_scale_and_words_are_noted(known):
    table = "learner,item,due,score\nana,Q,2024-01-10,15/20\nbo,Q,2024-01-10,50%\ncy,Q,2024-01-10,superb\n"
    snapshot, notes, _ = known(work=table + "cy,R,2024-01-10,EX\n,R,2024-01-10,\n")
    assert entries_of(snapshot.work["c"]) == {
        ("ana", "Q"): {"submitted": 9, "marked": 23, "score": 75},
        ("bo", "Q"): {"submitted": 9, "marked": 23, "score": 50},
        ("cy", "R"): {"excused": -1},
    }
    assert '"superb"' in notes


def test_one_learners_resit_is_not_due_for_the_class(known):
    work = known(work=WORK + "cy,Resit,2024-02-10,,,,\n")[0].work["c"]
    assert work.items["due"].tolist() == [DAY_0 + 19, NEVER]
    assert entries_of(work)["cy", "Resit"] == {"due": 40}


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("learner,item,submitted\nzed,Essay,2024-01-19\n", "matches nobody"),
        ("course,item,due\nother,Essay,2024-01-19\n", "none of the log's courses"),
        (WORK + ",Essay,2024-01-21,,,,\n", "also due on 2024-01-20"),
        (WORK + "cy,,,,2024-01-21,,\n", "names no item"),
        (WORK + "cy,Essay,,,soon,,\n", '"soon" is not a date'),
        ("item,submitted\nEssay,2024-01-19\n", "no learners"),
        ("learner,item,score\nana,Essay,4\n", "needs a column item and one of"),
    ],
)
def test_a_table_that_cannot_be_used_is_refused(known, table, message):
    with pytest.raises(StopoutError, match=message):
        known(work=table)


def test_an_empty_table_is_noted(known):
    snapshot, notes, _ = known(work="learner_id,item,due\n")
    assert not snapshot.work
    assert "lists no work" in notes


def test_the_roster_joins_addresses_to_ids_and_strangers_are_counted(known):
    table = "email,item,submitted\n" + "".join(f"{name}@x.org,Essay,2024-01-19\n" for name in "adz")
    snapshot, notes, _ = known(work=table, roster="learner_id,email\nana,a@x.org\nbo,b@x.org\ndi,d@x.org\n")
    assert sorted(snapshot.work["c"].learner_ids) == ["ana", "di"]
    assert "the work of 1 learner" in notes
    assert "z@x.org" in notes


def test_namesakes_are_excused_and_not_taken_to_have_missed_work(known):
    log = LOG.assign(name=LOG.learner_id.map({"ana": "Ana Ruiz", "bo": "Sam Lee", "cy": "Sam Lee"}))
    work = known(log=log, work="name,item,submitted\nAna Ruiz,E,2024-01-19\nSam Lee,E,2024-01-19\n")[0].work["c"]
    assert entries_of(work) == {
        ("ana", "E"): {"submitted": 18},
        ("bo", "E"): {"excused": -1},
        ("cy", "E"): {"excused": -1},
    }


def test_a_source_may_offer_work_and_several_tables_add_up(known):
    due = pd.DataFrame({"item": ["Essay"], "due": pd.to_datetime(["2024-01-20"])})
    handed = pd.DataFrame({"learner_id": ["ana"], "item": "Essay", "submitted": "2024-01-19", "score": 3.0})

    class Source:
        def events(self, db):
            yield LOG

        def work(self, db):
            return [due, handed]

    assert entries_of(known(log=Source())[0].work["c"]) == {
        ("ana", "Essay"): {"submitted": 18, "marked": 33, "score": 3}
    }


def test_no_output_replaces_the_work_table(tmp_path):
    (path := tmp_path / "work.csv").write_text(WORK)
    with pytest.raises(StopoutError, match=r"work\.csv"):
        stopout.convert(LOG, path, work=[path])
    assert path.read_text() == WORK


@pytest.mark.parametrize("seed", range(4))
def test_neither_later_facts_nor_order_nor_repeats_change_a_days_work(known, seed):
    random = np.random.default_rng(seed)
    size, today = 30, int(random.integers(15, 45))
    submitted = random.integers(0, 55, size)
    marked = submitted + random.integers(0, 20, size)
    rows = pd.DataFrame(
        {
            "learner_id": random.choice(["ana", "bo", "cy"], size),
            "item": random.choice(list("PQRSTU"), size),
            "submitted": list(map(day, submitted.tolist())),
            "marked": list(map(day, marked.tolist())),
            "score": random.integers(0, 100, size),
        }
    )
    items = pd.DataFrame({"item": list("PQR"), "due": [day(10), day(30), day(50)]})
    cut = rows.assign(score=rows.score.where(marked <= today), marked=rows.marked.where(marked <= today))
    whole = known(today, work=pd.concat([rows, items, rows]).sample(frac=1, random_state=seed))[0].work["c"]
    then = known(today, work=pd.concat([items, cut[submitted <= today]]))[0].work["c"]
    assert whole.items["name"].tolist() == then.items["name"].tolist()
    assert entries_of(whole) == entries_of(then)
    first = rows.assign(day=submitted)[submitted <= today].groupby(["learner_id", "item"]).day.min()
    assert {key: facts["submitted"] for key, facts in entries_of(whole).items()} == first.to_dict()


def test_a_mark_shows_that_work_is_in_only_from_its_own_date(known):
    table = "learner,item,due,score,marked\n,Q,2024-01-10,,\nana,Q,,6,2024-01-21\nbo,Q,,0,2024-01-21\n"
    assert entries_of(known(19, work=table)[0].work["c"]) == {}
    assert entries_of(known(20, work=table)[0].work["c"]) == {
        ("ana", "Q"): {"submitted": 20, "marked": 20, "score": 6},
        ("bo", "Q"): {"marked": 20, "score": 0},
    }


ROSTER = "learner_id,withdrawn,Final result\nana,,Distinction\nbo,,FAIL\ncy,2024-02-10,\ndi,,Dropped out\n"


@pytest.mark.parametrize(
    ("on", "end", "ended"), [(30, 59, False), (59, 59, False), (60, 59, True), (70, None, False), (95, None, True)]
)
def test_outcomes_are_known_only_once_the_course_has_ended(known, on, end, ended):
    courses = {"courses": f"course,end\nc,{day(end)}\n"} if end else {}
    snapshot, _, results = known(on, roster=ROSTER, **courses)
    table = results["c"]
    assert table["learner_id"].tolist() == ["ana", "bo", "cy", "di"]
    assert table["outcome"].tolist() == (["passed", "failed", "withdrawn", "withdrawn"] if ended else [""] * 4)
    assert table["withdrawn"].tolist() == [NEVER, NEVER, DAY_0 + 40 if on >= 40 else NEVER, NEVER]
    assert any(table["outcome"].any() for table in snapshot.results.values()) == ended


def test_an_outcome_is_never_a_column_of_the_list(tmp_path):
    (path := tmp_path / "roster.csv").write_text(ROSTER.replace("FAIL", "Referred"))
    with open_history(LOG, Options(threads=1, roster=path)) as history:
        assert history.log.roster.columns == {}
    found = stopout.inspect(LOG, roster=path, threads=1)
    assert found.outcomes == {"c": {"passed": 1, "failed": 0, "withdrawn": 2}}
    assert any('"Referred"' in note for note in found.notes)


def with_events(*rows):
    more = [("c", learner, day(number), event, item) for learner, number, event, item in rows]
    return pd.concat([LOG, pd.DataFrame(more, columns=[*LOG.columns, "object"])])


def test_a_plain_tables_events_say_what_was_handed_in(known):
    names = ("submission_viewed", "draft submitted", "Submission graded", "not submitted", "submit forum post")
    log = with_events(
        ("ana", 18, "AssignmentSubmitted", "Essay"),
        ("ana", 20, "submit", "Essay"),
        ("bo", 21, "handed in", "Essay"),
        ("cy", 21, "submit", None),
        *(("cy", 21, name, "Essay") for name in names),
    )
    assert entries_of(known(log=log)[0].work["c"]) == {
        ("ana", "Essay"): {"submitted": 18},
        ("bo", "Essay"): {"submitted": 21},
    }
    assert not known(17, log=log)[0].work


def test_a_log_that_is_read_in_parts_has_the_same_work(monkeypatch):
    one = with_events(("ana", 18, "submit", "Essay"), ("bo", 19, "submit", "Lab"))
    log = pd.concat([one.assign(course_id=f"c{n}", object=one.object + str(n)) for n in range(6)])
    monkeypatch.setattr("stopout.sources.loading.BYTES_PER_ROW", 4_000_000)
    with open_history(log, Options(threads=1, memory="1GB")) as history:
        parts = history.snapshots(DAY_0 + 59).gather(lambda snapshot: snapshot.work)
    assert len(parts) > 1
    assert {course: list(entries_of(work)) for part in parts for course, work in part.items()} == {
        f"c{n}": [("ana", f"Essay{n}"), ("bo", f"Lab{n}")] for n in range(6)
    }


def test_a_table_outranks_the_log_unless_it_has_only_due_dates(known):
    log = with_events(("cy", 18, "submit", "essay"))
    assert entries_of(known(log=log, work=WORK)[0].work["c"]) == ENTRIES
    work = known(log=log, work="item,due\nEssay,2024-01-20\n")[0].work["c"]
    assert (work.items["due"].tolist(), list(entries_of(work).values())) == ([DAY_0 + 19], [{"submitted": 18}])


def moodle_row(number, name, context, event, description, affected="-"):
    return f'{day(number)} 10:00,{name},{affected},{context},{context.partition(":")[0]},{event},"{description}",web\n'


NAMES = {3: "Ana Ruiz", 4: "Bo Lind", 5: "Cy Wu"}
MOODLE = "".join(
    [
        "Time,User full name,Affected user,Event context,Component,Event name,Description,Origin\n",
        *(
            moodle_row(1, name, "Page: Notes", "Course module viewed", f"The user with id '{id}' viewed the 'page' "
                       "activity with course module id '8'.")
            for id, name in NAMES.items()
        ),
        moodle_row(9, "Ana Ruiz", "Assignment: Essay: one", "A submission has been submitted.", "The user with id '3' "
                   "has submitted the submission with id '1' for the assignment with course module id '9'."),
        moodle_row(11, "T Ng", "Assignment: Essay: one", "An extension has been granted.", "The user with id '2' has "
                   "granted an extension for the user with id '4' for the assignment with course module id '9'.",
                   "Bo Lind"),
        moodle_row(20, "-", "Turnitin Assignment 2: Report", "Add Submission", "User added submission 'text'"),
    ]
)  # fmt: skip
IN_MOODLE = {("3", "Essay: one"): {"submitted": 9}, ("4", "Essay: one"): {"excused": 11}}


def test_moodles_log_gives_titles_extensions_and_unnamed_submissions(known):
    (work,) = known(log=MOODLE)[0].work.values()
    assert entries_of(work) == IN_MOODLE
    assert dict(zip(work.items["name"], work.items["unnamed_since"], strict=True)) == {
        "Essay: one": NEVER,
        "Report": DAY_0 + 20,
    }
    (earlier,) = known(10, log=MOODLE)[0].work.values()
    assert (earlier.items["name"].tolist(), list(entries_of(earlier))) == (["Essay: one"], [("3", "Essay: one")])


@pytest.mark.parametrize("option", ["work", "roster"])
def test_the_gradebook_adds_marks_to_the_logs_submissions(known, option):
    table = "First name,Last name,Assignment: Essay: one (Real),Course total (Real),Last downloaded from this course\n"
    stamp = (DAY_0 + 40) * 86_400 + 40_000
    table += f"Ana,Ruiz,80.00,80.00,{stamp}\nBo,Lind,-,-,{stamp}\nCy,Wu,0.00,0.00,{stamp}\n"
    marked = IN_MOODLE | {("3", "Essay: one"): {"submitted": 9, "marked": 23, "score": 80}}
    for on, expected in {
        22: IN_MOODLE,
        39: marked,
        40: marked | {("5", "Essay: one"): {"marked": 40, "score": 0}},
    }.items():
        (work,) = known(on, log=MOODLE, **{option: table})[0].work.values()
        assert entries_of(work) == expected


@pytest.mark.parametrize("option", ["work", "roster"])
def test_the_completion_report_adds_work_but_not_reading(known, option):
    table = """,Email address,Notes,,Lab,
Ana Ruiz,a@x.org,Completed,2024-01-02 10:00:00,Completed,2024-01-15 10:00:00
Bo Lind,b@x.org,Completed,2024-01-02 10:00:00,Not completed (set by Tess Ng),2024-01-15 10:00:00
"""
    (work,) = known(log=MOODLE, **{option: table})[0].work.values()
    assert entries_of(work) == IN_MOODLE | {("3", "Lab"): {"submitted": 14}, ("5", "Lab"): {"excused": -1}}


def test_oulads_own_tables_give_work_and_outcomes(known, tmp_path):
    run = "code_module,code_presentation"
    tables = {
        "studentVle": f"{run},id_student,id_site,date,sum_click\nA,2024B,1,5,0,2\nA,2024B,2,5,1,2",
        "vle": "id_site,activity_type\n5,page",
        "courses": f"{run},module_presentation_length\nA,2024B,40",
        "assessments": f"{run},id_assessment,assessment_type,date,weight\nA,2024B,7,TMA,10,50\nA,2024B,8,Exam,?,100",
        "studentAssessment": "id_assessment,id_student,date_submitted,is_banked,score\n"
        "7,1,-1,1,70\n7,2,12,0,?\n8,1,39,0,9",
        "studentInfo": f"{run},id_student,final_result\nA,2024B,1,Pass\nA,2024B,2,Fail\nA,2024B,3,Withdrawn",
    }
    for name, text in tables.items():
        (tmp_path / f"{name}.csv").write_text(text + "\n")
    snapshot, _, results = known(80, log=tmp_path)
    assert entries_of(snapshot.work["A-2024B"]) == {
        ("1", "TMA 7"): {"submitted": 30, "marked": 55, "score": 70},
        ("2", "TMA 7"): {"submitted": 43},
    }
    assert results["A-2024B"]["outcome"].tolist() == ["passed", "failed", "withdrawn"]


@pytest.mark.parametrize("log", ["exports/logs_POT26_20270104-1336.csv", "database/mdl_logstore_standard_log.csv"])
def test_a_real_moodles_log_shows_the_submissions_and_extension_in_its_database(data, log):
    site = data / "moodle-site"
    dump = (site / "database/moodle_tables.sql").read_text(encoding="utf-8")

    def table(name):
        header, *lines = dump.split(f"COPY public.mdl_{name} (")[1].split("\n\\.")[0].split("\n")
        return pd.DataFrame([line.split("\t") for line in lines], columns=header.split(")")[0].split(", "))

    def by_item(rows, item):
        return [sorted(own) for _, own in rows.groupby(item).userid]

    expected = by_item(table("assign_submission").query("status == 'submitted'"), "assignment")
    expected += by_item(
        table("quiz_attempts").query("state == 'finished' and preview == '0'").drop_duplicates("userid"), "quiz"
    )
    with open_history(site / log, Options(threads=1)) as history:
        (work,) = history.work_on(history.last_day).values()
    found = pd.DataFrame(work.entries).assign(userid=work.learner_ids[work.entries["learner"]])
    assert sorted(by_item(found[found.submitted < NEVER], "item")) == sorted(expected)
    assert (
        found.userid[found.excused < NEVER].tolist()
        == table("assign_user_flags").query("extensionduedate != '0'").userid.tolist()
    )
