"""What rosters and logs call roles and states of enrolment. A value is matched whole, never by a part of it."""

import re
import unicodedata
from collections.abc import Iterable

from stopout.core.signs import Sign
from stopout.core.words import some
from stopout.engine.sql import literal

# Words are written without case, accents, spaces or punctuation, as `_bare` leaves them.
TEACHING_ROLES = """teacher editingteacher noneditingteacher instructor coinstructor leadinstructor courseinstructor
    tutor personaltutor coursetutor lecturer seniorlecturer professor assistantprofessor associateprofessor faculty
    educator leadeducator trainer facilitator staff coursestaff limitedstaff teachingstaff academicstaff ta gta
    teachingassistant teacherassistant graduateassistant graduateteachingassistant assistant demonstrator grader marker
    coteacher headteacher leadteacher assistantteacher courseleader moduleleader convenor convener ccxcoach studentview
    teststudent profesor profesora profesorsinpermisodeedicion profesorsinpermisosdeedicion docente tutora maestro
    maestra professora professornaoeditor formador trainerin trainerohnebearbeitungsrecht dozent dozentin lehrer
    lehrerin lehrkraft lehrende lehrender tutorin enseignant enseignante enseignantnonediteur formateur formatrice
    professeur tuteur docentenoneditor insegnante docent leraar"""
LEARNER_ROLES = """student students learner learners pupil participant trainee apprentice auditor audit auditing
    noncreditlearner guestlearner externallearner studentteacher traineeteacher estudiante alumno alumna estudiant
    alumne aluno aluna estudante formando teilnehmer teilnehmerin teilnehmende studentin studierende studierender
    schuler schulerin etudiant etudiante eleve apprenant apprenante stagiaire studente studentessa corsista cursist
    leerling deelnemer"""
OTHER_ROLES = """admin administrator siteadmin siteadministrator accountadmin systemadministrator courseadmin
    courseadministrator organisationadmin manager coursemanager coursecreator creator coursebuilder designer
    coursedesigner instructionaldesigner learningdesigner developer contentdeveloper coordinator coursecoordinator
    programcoordinator programmecoordinator moderator mentor coach advisor adviser observer parent guardian guest
    officer librarian support supportstaff externalexaminer reviewer host dataresearcher gestor administrador
    coordinador coordenador creadordecurso invitado observador moderador visitante gast managerin kursersteller
    gestionnaire administrateur createurdecours invite amministratore ospite beheerder"""
"""Not a learner's, but a learner may hold one as well, as a peer mentor does."""
NEUTRAL_ROLES = "member user authenticateduser none noroles norole"
"""Everyone in a course holds these, so they show nothing."""

WITHDRAWN_STATUSES = """withdrawn withdrew withdraw withdrawal dropped drop droppedout dropout unenrolled unenroled
    disenrolled unregistered deregistered suspended inactive deleted cancelled canceled left leaver removed rejected
    notcurrent notenrolled notactive expired terminated discontinued transferred transferredout deferred interrupted
    baja debaja dadodebaja suspendido suspendida inactivo inactiva retirado retirada suspenso inativo cancelado trancado
    desistente abgemeldet exmatrikuliert inaktiv gesperrt suspendu suspendue inactif desinscrit abandon sospeso ritirato
    uitgeschreven geschorst"""
ENROLLED_STATUSES = """active enrolled enroled registered current continuing invited pending creationpending completed
    complete concluded passed failed graduated reenrolled notwithdrawn activo activa matriculado matriculada alta ativo
    ativa aktiv eingeschrieben actif inscrit inscrite attivo iscritto actief"""
PASSED = """passed pass passing p distinction merit credit completed complete graduated certified success successful
    achieved satisfactory aprobado aprobada apto apta aprovado aprovada bestanden admis admise reussi valide promosso
    superato geslaagd"""
FAILED = """failed fail failing failure f notpassed didnotpass nopass unsuccessful unsatisfactory notachieved
    didnotcomplete suspenso suspensa reprobado reprobada noapto noapta reprovado reprovada nichtbestanden durchgefallen
    notcompleted echec echoue ajourne ajournee bocciato respinto gezakt"""
NO_OUTCOME_YET = "inprogress ongoing pending unknown active enrolled current continuing incomplete deferred interrupted"
YES = frozenset(("yes", "y", "true", "t", "1", "10", "x", "si", "ja", "oui", "sim"))
NO = frozenset(("no", "n", "false", "f", "0", "00", "", "na", "nan", "nat", "null", "none", "nil", "never"))
NO |= {"nein", "non", "nao", "nee"}
"""With `YES`, what a cell may say in place of a date. 1.0 and 0.0 lose their point."""

MOST_VALUES_SHOWN = 5
_IGNORED = r"""\([^)]*\)|[\s_.'"\[\]{}\\-]"""
_IMS_PREFIX = r"(?:http[^,;|]*/membership[#/]|urn:lti:role:ims/lis/)?"
# Canvas's enrolment types, IMS's sub-roles, and the second gender of "Teilnehmer/in".
_SUFFIX = r"(?:enroll?ment)?(?:[#/:*][a-z]*)?"


def _one_of(words: str) -> str:
    """A pattern, for Python and DuckDB alike, that finds one of `words` as a whole item of a list."""
    return f"(?:^|[,;|]){_IMS_PREFIX}(?:{'|'.join(words.split())}){_SUFFIX}(?:$|[,;|])"


_ROLE_PATTERNS = (
    (_one_of(TEACHING_ROLES), Sign.STAFF_ROLE),
    (_one_of(LEARNER_ROLES), Sign.LEARNER_ROLE),
    (_one_of(OTHER_ROLES), Sign.STAFF_ROLE),
)
"""Of several roles in one cell, the first of these decides."""
_STATUSES = dict.fromkeys(WITHDRAWN_STATUSES.split(), Sign.WITHDRAWN)
_STATUSES |= dict.fromkeys(ENROLLED_STATUSES.split(), Sign.ENROLLED)
_OUTCOMES = {
    spelling: outcome
    for outcome, spellings in (
        ("withdrawn", f"{WITHDRAWN_STATUSES} w wd"),
        ("passed", PASSED),
        ("failed", FAILED),
        ("", NO_OUTCOME_YET),
    )
    for spelling in spellings.split()
}


def _bare(cell: str) -> str:
    return re.sub(f"{_IGNORED}|[\u0300-\u036f]", "", unicodedata.normalize("NFKD", cell).lower())


def word(cell: str | None) -> str:
    """A cell's letters and digits alone, for comparing with `YES` and `NO`."""
    return re.sub(r"\W", "", _bare(cell or ""))


def role_sign(cell: str | None) -> Sign | None:
    """STAFF_ROLE or LEARNER_ROLE for a role or a list of roles, and None if it shows neither.

    >>> role_sign("TaEnrollment").name, role_sign('["Learner", "Mentor"]').name, role_sign("Design student")
    ('STAFF_ROLE', 'LEARNER_ROLE', None)
    """
    bare = _bare(cell or "")
    return next((sign for pattern, sign in _ROLE_PATTERNS if re.search(pattern, bare)), None)


def sql_role_sign(text: str, sample: Iterable[str] = ()) -> str:
    """SQL for `role_sign` of the column `text`. The values in `sample` are looked up, which is quicker."""
    bare = f"regexp_replace(lower(strip_accents({text})), {literal(_IGNORED)}, '', 'g')"
    seen = (f"when {text} = {literal(value)} then {role_sign(value) or 'null'}" for value in sorted(set(sample)))
    others = (f"when regexp_matches({bare}, '{pattern}') then {sign}" for pattern, sign in _ROLE_PATTERNS)
    return f"case when {text} is null then null {' '.join((*seen, *others))} end"


def status_sign(cell: str | None) -> Sign | None:
    """WITHDRAWN or ENROLLED for a state of enrolment, and None if it is neither. A reason may follow the state.

    >>> status_sign("Withdrawn - medical").name, status_sign("Not withdrawn").name, status_sign("Left-handed")
    ('WITHDRAWN', 'ENROLLED', None)
    """
    return _STATUSES.get(_without_reason(cell))


def outcome_of(cell: str | None) -> str | None:
    """One of `OUTCOMES`, "" where the cell says that there is none yet, and None if it is not understood.

    >>> outcome_of("Pass with merit"), outcome_of("Not passed"), outcome_of("Dropped out"), outcome_of("n/a")
    ('passed', 'failed', 'withdrawn', '')
    """
    if not (cell or "").strip("-? ") or (word(cell) in NO and word(cell) not in ("f", "0", "00", "no", "false")):
        return ""
    return _OUTCOMES.get(_without_reason(re.split("(?i) with ", cell or "")[0]))


def _without_reason(cell: str | None) -> str:
    return word(re.split("[:,;/\u2013]| - ", cell or "")[0])


def unknown_roles(cells: Iterable[str | None], where: str) -> list[str]:
    """A note, if any is needed, on the roles among `cells` that were not understood. `where` names their file."""
    unknown = {
        cell
        for cell in set(cells)
        if cell and word(cell) not in NO and not role_sign(cell) and not re.search(_one_of(NEUTRAL_ROLES), _bare(cell))
    }
    return not_understood(unknown, f"Roles in {where}", "They make nobody staff: write Teacher for those who are")


def unknown_statuses(cells: Iterable[str | None], where: str) -> list[str]:
    """A note, if any is needed, on the states of enrolment among `cells` that were not understood."""
    unknown = {cell for cell in set(cells) if cell and word(cell) and not status_sign(cell)}
    effect = "They count as enrolled: write Withdrawn for those who left"
    return not_understood(unknown, f"Statuses in {where}", effect)


def not_understood(values: set[str], what: str, effect: str) -> list[str]:
    """A note, if there are any `values`, that lists some and says what became of them."""
    shown = some([f'"{value[:40]}"' for value in sorted(values)], MOST_VALUES_SHOWN)
    return [f"{what} that were not understood: {shown}. {effect}."] if values else []
