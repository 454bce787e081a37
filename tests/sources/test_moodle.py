import io
import json
import random
from datetime import date

import pytest
from moodle_rows import ENGLISH, dumped, report, row, visit
from odf import opendocument, table, text

import stopout
from stopout import StopoutError


def test_only_a_learners_own_actions_count(read, write):
    quiz = {"component": "Quiz", "context": "Quiz: Glazes"}
    reviewed = "has had their attempt with id '4' reviewed by the user with id '{}' for the quiz"
    rows = [
        visit(5),
        row(5, "viewed the 'quiz' activity with course module id '31'", "Course module viewed", **quiz),
        row(5, reviewed.format(5), "Quiz attempt reviewed", **quiz),
        row(6, reviewed.format(2), "Quiz attempt reviewed", **quiz),
        row(
            6,
            "has submitted the attempt with id '4'",
            "Quiz attempt submitted",
            **quiz,
            name="User 2",
            affected="User 6",
        ),
        row(6, "has had their attempt with id '4' marked as abandoned", "Quiz attempt abandoned", **quiz),
        row(6, "has been awarded the badge with id '1'", "Badge awarded"),
        row(2, "has graded the submission '3' for the user with id '6'", "The submission has been graded."),
        visit(6, name="User 2 as User 6"),
        visit(6, origin="cli"),
        visit(0, name="-"),
        visit(1, name="Guest user"),
        visit(7, origin="ws", name="Ali as Samad"),
    ]
    result = read(write(report(rows)))
    assert [event[1::2] for event in result.events] == [
        *(("5", "navigate"), ("5", "problem"), ("5", "problem"), ("7", "navigate"))
    ]
    assert (result.staff, result.objects, result.events[0][0]) == ({"2"}, {"31"}, "Pottery")


def test_what_learners_also_cause_is_no_sign_of_staff(read, write):
    enrols = "enrolled the user with id '{}' using the enrolment method '{}' in the course with id '9'"
    rows = [
        visit(5),
        row(5, "updated the grade with id '1' for the user with id '5'", "User graded"),
        row(5, enrols.format(5, "self"), "User enrolled in course"),
        row(5, "assigned the role with id '5' to the user with id '5'", "Role assigned"),
        row(5, "created the event 'he updated the course with id' with id '3'", "Calendar event created"),
        row(5, "created the group with id '3'", "Group created"),
        row(5, "viewed the user log report for the user with id '5'", "User log report viewed", "Logs"),
        row(2, enrols.format(6, "manual"), "User enrolled in course"),
        row(2, "assigned the role with id '3' to the user with id '8'", "Role assigned"),
        row(2, "assigned the role with id '3' to the user with id '5'", "Role assigned", context="Forum: Kilns"),
    ]
    assert read(write(report(rows))).staff == {"2", "8"}


LANGUAGES = {
    "es": ("Hora,Nombre completo del usuario,Usuario afectado,Contexto del evento,Componente,Nombre evento,"
           "Descripción,Origen,Dirección IP", "13/03/2024 08:05", "Curso visto", "Foro", "Curso actualizado"),
    "de": ("Zeit,Vollständiger Name,Betroffene/r Nutzer/in,Ereigniskontext,Komponente,Ereignisname,Beschreibung,"
           "Herkunft,IP-Adresse", "13. März 2024, 08:05:00", "Kurs angezeigt", "Forum", "Kurs aktualisiert"),
    "fr": ("Heure,Nom complet de l\u2019utilisateur,Utilisateur concerné,Contexte de l\u2019événement,Composant,"
           "Nom de l\u2019événement,Description,Origine,Adresse IP", "13 mars 24, 08:05", "Cours consulté", "Forum",
           "Cours modifié"),
    "pt": ("Data e hora,Nome completo do utilizador,Utilizador afetado,Contexto do evento,Componente,Nome do evento,"
           "Descrição,Origem,Endereço IP", "13/03/24 às 08:05", "Disciplina visualizada", "Fórum",
           "Disciplina atualizada"),
    "it": ("Data/Ora,Nome completo dell'utente,Utente coinvolto,Contesto dell'evento,Componente,Evento,Descrizione,"
           "Origine,Indirizzo IP", "13 marzo 2024, 08:05", "Visualizzato corso", "Forum", "Aggiornato corso"),
}  # fmt: skip


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("described", [True, False])
def test_translated_reports_with_or_without_descriptions(language, described, read, write):
    header, time, viewed, forum, updated = LANGUAGES[language]
    rows = [
        visit(5, event=viewed, time=time),
        row(5, "has viewed the discussion with id '1' in the forum", "?", forum, time=time, context="Forum: Kilns"),
        row(2, "updated the course with id '9'", updated, time=time),
    ]
    result = read(write(report(rows, header, range(9) if described else range(6)).encode("cp1252")))
    learner, teacher = ("5", "2") if described else ("User 5", "User 2")
    assert result.events == [("Pottery", learner, "2024-03-13 08:05:00", kind) for kind in ("discussion", "navigate")]
    assert result.staff == {teacher}


def as_ods(rows):
    document, sheet = opendocument.OpenDocumentSpreadsheet(), table.Table(name="Logs")
    for cells in [ENGLISH.split(","), *rows]:
        sheet.addElement(line := table.TableRow())
        for cell in cells:
            line.addElement(holder := table.TableCell(valuetype="string"))
            holder.addElement(text.P(text=cell))
    document.spreadsheet.addElement(sheet)
    document.write(stream := io.BytesIO())
    return stream.getvalue()


CONTAINERS = {
    "ods": as_ods,
    "JSON of arrays": lambda rows: json.dumps([rows]),
    "JSON in Spanish": lambda rows: json.dumps(
        [
            [
                dict(zip(["hora", "nombrecompletodelusuario", *"abcd", "descripcin", *"ef"], row, strict=True))
                for row in rows
            ]
        ]
    ),
    "an unknown language": lambda rows: report(rows, "時間,氏名,対象,文脈,部品,名,説明,起点,住所"),
    "spaces after commas": lambda rows: report(rows).replace("08:05", "@").replace(",", ", ").replace(" @", "08:05"),
    "no header": lambda rows: report(rows, None),
    "columns in reverse": lambda rows: report(rows, keep=range(8, -1, -1)),
}


@pytest.mark.parametrize("container", CONTAINERS)
def test_every_container_of_the_report(container, read, write):
    result = read(write(CONTAINERS[container]([visit(5), visit(6)])))
    assert result.events == [("Pottery", learner, "2024-03-13 08:05:11", "navigate") for learner in "56"]


def test_newest_first_settles_an_ambiguous_order(read, write):
    rows = [visit(5, time=f"{day}/24, 08:00") for day in ("2/04", "11/03", "9/03")]
    assert read(write(report(rows))).times[-1] == "2024-04-02 08:00:00"


def test_a_report_on_several_courses_is_refused_unless_it_names_them(read, write):
    rows = [visit(5), visit(5, course=10, context="Course: Weaving")]
    with pytest.raises(StopoutError, match="several courses"):
        read(write(report(rows)))
    named = report([[course, *line] for course, line in zip("AB", rows, strict=True)], f"Course,{ENGLISH}", range(10))
    assert [event[0] for event in read(write(named)).events] == ["A", "B"]


def test_downloads_meet_by_title_and_namesakes_stay_apart(read, write):
    first, again = write(report([visit(5)]), "logs_POT24_20240314-0900.csv"), write(report([visit(5), visit(6)]))
    namesake = write(report([visit(7, course=12)]), "logs_POT25_20240314-0900.csv")
    result = read([first, again, namesake], courses=write("course_id,start\nPOT24,2024-03-01\n"))
    assert [event[:2] for event in result.events] == [("Pottery", "5"), ("Pottery", "6"), ("Pottery (POT25)", "7")]
    assert list(result.log.schedules) == ["Pottery"]


def test_a_dump_that_escapes_quotes_with_backslashes(read, write):
    name, other = r"\\mod_wiki\\event\\page_viewed", r'"{\"a\":\"x\",\"b\":1}"'
    line = dumped(f'"{name}"', 5).replace("N;", other)
    assert read(write([line, line])).kinds == ["wiki", "wiki"]


def test_the_log_table_without_a_header(read, write):
    page = r"\mod_page\event\course_module_viewed"
    rows = [
        dumped(page, 5),
        dumped(r"\\mod_forum\\event\\post_created", 5, origin="ws"),
        dumped(r"\mod_assign\event\submission_status_viewed", 5, level=0),
        dumped(r"\mod_forum\event\assessable_uploaded", 6),
        dumped(r"\core\event\user_graded", 6, level=1, related=6),
        dumped(r"\mod_quiz\event\attempt_reviewed", 3, level=1, related=6),
        dumped(r"\mod_assign\event\submission_graded", 2, level=1, related=6),
        *(dumped(page, 6, **cells) for cells in ({"real": 2}, {"origin": "cli"}, {"course": 1}, {"anonymous": 1})),
        *(dumped(page, user) for user in (-1, 0, 1)),
    ]
    result = read(write(rows), timezone="Europe/Madrid")
    assert result.events == [("9", "5", "2024-03-13 09:05:11", kind) for kind in ("access", "discussion", "problem")]
    assert (result.staff, sum(result.left_out.values())) == ({"2"}, 11)


def test_a_row_of_the_log_table_is_not_taken_for_a_header(read, write):
    created = r"2,\core\event\user_created,core,created,user,user,5,c,0,33,30,5,2,0,5,0,null,1710317111,web,,"
    assert read(write([dumped(r"\core\event\course_viewed", 5), created, created])).learners == ["5"]


def test_submissions_that_name_nobody_are_counted_once_in_a_note(read, write):
    def turnitin(name, day=13):
        cells = ["Turnitin Assignment 2: Essay", "Turnitin Assignment 2", "Add Submission", "User added submission 'a'"]
        return [f"{day}/03/24, 08:05", name, "-", *cells, "web", ""]

    text = report([turnitin("-", 15), visit(5), turnitin("-"), turnitin("-"), turnitin("User 5")])
    log, march_13 = read([write(text), write(text)]).log, (date(2024, 3, 13) - date(1970, 1, 1)).days
    for day, said in ((march_13 - 1, []), (march_13, ["2"]), (march_13 + 2, ["3"])):
        assert [note[0] for note in log.notes_on(day) if "to Turnitin Assignment 2 name nobody" in note] == said
    assert log.unnamed_since() == {("Pottery", "Essay"): march_13}
    assert not read(write(report([visit(5), turnitin("User 5")]))).log.unnamed_since()


@pytest.mark.parametrize(("columns", "notes"), [(6, 1), (9, 0)])
def test_a_note_says_when_names_are_the_only_identity(columns, notes, write):
    path = write(report([visit(5), visit(6, time="12/03/24, 08:00")], keep=range(columns)))
    assert sum("only identity" in note for note in stopout.predict(path).notes) == notes


def opens(user, item, day):
    did = f"viewed the 'page' activity with course module id '{item}'"
    return row(user, did, "Course module viewed", "Page", context=f"Page: {item}", time=f"{day}/03/24, 08:00")


@pytest.mark.parametrize("name", ["logs_export.csv", "logs_ART_20240314-0900.csv", "log.csv"])
@pytest.mark.parametrize("other_title", ["Biology", "Pottery"])
def test_two_courses_with_one_file_name_stay_two(name, other_title, read, write):
    first = write(report([visit(5)]), f"a/{name}")
    second = write(report([visit(5, course=10, context=f"Course: {other_title}")]), f"b/{name}")
    assert len({event[0] for event in read([first, second]).events}) == 2


def test_courses_without_a_title_are_named_by_their_files_and_marked(read, write):
    paths = [write(report([opens(5, item, 13)]), f"{folder}/export.csv") for folder, item in (("a", 1), ("b", 2))]
    result = read([*paths, write(report([visit(5)]), "logs_POT24_20240314-0900.csv")])
    assert {event[0] for event in result.events} == {"export", "export (b)", "Pottery"}
    assert result.log.courses_named_by_file == {"export", "export (b)"}


@pytest.mark.parametrize("seed", range(4))
def test_overlapping_downloads_are_one_course_however_it_and_they_are_renamed(seed, read, write):
    draw = random.Random(seed)
    rows = [opens(draw.randrange(5, 9), item, 28 - item // 2) for item in range(30)]
    titles = [[visit(5, context=f"Course: {title}")] for title in ("Pottery", "Ceramics")]
    older, newer = rows[draw.randrange(10) :], rows[: draw.randrange(20, 30)]
    paths = [write(report(older + titles[0])), write(report(newer + titles[1])), write(report(rows[5:9]))]
    draw.shuffle(paths)
    events = read(paths).events
    assert len({event[0] for event in events}) == 1
    assert sum(event[3] == "access" for event in events) == len(rows)


LEGACY = [
    ("5", "course", "view"),
    ("5", "forum", "add post"),
    ("5", "quiz", "close attempt"),
    ("5", "resource", "view"),
    ("6", "forum", "mail error"),
    ("6", "forum", "mail digest"),
    ("6", "user", "login"),
    ("2", "course", "add mod"),
]
LEGACY_TABLE = [f"1,1710317111,{user},192.0.2.1,9,{module},31,{action},view.php,1" for user, module, action in LEGACY]


@pytest.mark.parametrize(
    "lines",
    [
        ["id,time,userid,ip,course,module,cmid,action,url,info", *LEGACY_TABLE],
        LEGACY_TABLE,
        [
            "Course\tTime\tIP address\tUser full name\tAction\tInformation",
            *(f"9\t2024 March 13 8:05\t\t{u}\t{m} {a} (https://example.org/view.php?id=9)\t" for u, m, a in LEGACY),
        ],
    ],
    ids=["table", "table without a header", "report"],
)
def test_the_legacy_log(lines, read, write):
    result = read(write(lines))
    assert [(*event[:2], event[3]) for event in result.events] == [
        ("9", "5", kind) for kind in ("access", "discussion", "navigate", "problem")
    ]
    assert result.staff == {"2"}
