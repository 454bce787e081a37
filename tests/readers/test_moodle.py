import csv
import io
import json

import pytest
from odf import opendocument, table, text

from stopout import StopoutError

ENGLISH = "Time,User full name,Affected user,Event context,Component,Event name,Description,Origin,IP address"
COURSE = "Course: Pottery"


def row(user, did, event="Course viewed", component="System", **cells):
    cells = {"time": "13/03/24, 08:05:11", "name": f"User {user}", "affected": "-", "context": COURSE} | cells
    origin = cells.pop("origin", "web")
    return [*cells.values(), component, event, f"The user with id '{user}' {did}.", origin, "192.0.2.1"]


def visit(user, course=9, **cells):
    return row(user, f"viewed the course with id '{course}'", **cells)


def report(rows, header=ENGLISH, keep=range(9)):
    stream = io.StringIO()
    csv.writer(stream).writerows(
        [line[at] for at in keep] for line in [*([header.split(",")] if header else []), *rows]
    )
    return stream.getvalue()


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


def dumped(name, user, course=9, level=2, related="NULL", real="NULL", origin="web", anonymous=0):
    cells = [1, name, "", "", "", "", 1, "r", level, 1, 70, 31, user, course, related, anonymous, "N;", 1710317111]
    return ",".join(map(str, [*cells, origin, "192.0.2.1", real]))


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
