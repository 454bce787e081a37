"""What people call their columns, the best name first. Case, accents, spaces and punctuation do not matter."""


def _names(listed: str) -> tuple[str, ...]:
    return tuple(name.strip() for name in listed.split(","))


COURSE = _names("""course id, course, course key, course code, course run, course name, course title, class id,
    curso, id curso, kurs, kurs id, cours, corso""")
LEARNER_ID = _names("""learner id, student id, user id, id student, id user, participant id, person id, member id,
    student number, student no, anon student id, anonymous id, uid, actor id, matrikelnummer""")
LEARNER = _names("""learner, student, user, participant, actor, estudiante, alumno, usuario, aluno, utilizador, nutzer,
    benutzer, teilnehmer, etudiant, utilisateur, studente, utente""")
"""These may hold ids or names."""
USERNAME = _names("username, login, login id, sis login id, user login, nombre de usuario, anmeldename")
EMAIL = _names("""email, email address, mail, student email, user email, learner email, correo, correo electronico,
    direccion de correo, e-mail-adresse, courriel, adresse de courriel, endereco de email, indirizzo email""")
NAME = _names("""name, full name, user full name, student name, learner name, display name, nombre completo,
    vollstandiger name, nom complet, nome completo""")
FIRST_NAME = _names("first name, given name, forename, nombre, vorname, prenom, nome")
LAST_NAME = _names("last name, surname, family name, apellidos, apellido(s), nachname, nom, cognome, sobrenome")
TUTOR = _names("tutor, tutor name, personal tutor, advisor, adviser, mentor, coach")
GROUP = _names("group, groups, group name, section, cohort, class, grupo, grupos, gruppe, groupe")
ENROLLED = _names("""enrolled, enrolled on, enrolled at, enrolment date, enrollment date, date enrolled, registered,
    registration date, date registration""")
WITHDRAWN = _names("""withdrawn, withdrawn on, withdrawn at, withdrawn date, withdrawal date, withdrawal, withdrawals,
    date withdrawn, withdrew, withdrew on, date unregistration, unenrolled, unenrolled on, left, left on, unenrolled at,
    unenrolment date, unenrollment date, dropped on, dropped, drop date""")
STATUS = _names("status, enrolment status, enrollment status, enrollment state")
ROLE = _names("role, roles, user role, role name, enrollment type, enrolment type, rol, rolle, rollen, ruolo, papel")
TIME = _names("""time, timestamp, date time, event time, event timestamp, time created, created at, occurred at,
    event date, activity date, activity time, access time, accessed at, log time, log date, ts, date, day,
    date and time, when, created, submitted at, submission time, start time, time utc, timestamp utc,
    fecha y hora, fecha, hora, zeitstempel, zeit, datum, uhrzeit, horodatage, heure, data e hora, data, ora""")
EVENT = _names("""event, event type, event name, kind, action, activity type, action type, verb, activity, type,
    behaviour, behavior, evento, accion, ereignis, aktion, evenement, acao, azione""")
COUNT = _names("count, clicks, sum click, click count, event count, events, hits, views, page views, n")
OBJECT = _names("""object, object id, item id, item, resource id, resource, content id, step id, block id,
    activity id, page id, problem id, video id, page, url""")
OUTCOME = _names("outcome, final result, final outcome, course outcome, course result, resultado final, endergebnis")
WORK_ITEM = _names("""item, item name, assignment, assignment name, assignment title, assessment, assessment name,
    task, coursework, work, activity, activity name, title, quiz, item id, assignment id, assessment id, id assessment,
    tarea, actividad, aufgabe, devoir, tarefa, compito, name""")
DUE = _names("""due, due date, due at, due on, date due, deadline, fecha limite, fecha de vencimiento, frist,
    abgabetermin, fallig, date limite, echeance, prazo, scadenza""")
SUBMITTED = _names("""submitted, submitted at, submitted on, submitted date, date submitted, submission date,
    submission time, time submitted, handed in, handed in on, turned in, completed, completed on, completed at,
    entregado, abgegeben, abgabedatum, remis, date de remise, entregue, consegnato""")
MARKED = _names("""marked, marked on, marked at, marked date, date marked, graded, graded at, graded on, graded date,
    date graded, time graded, returned, calificado, bewertet""")
WEIGHT = _names("weight, weighting, peso, gewicht, gewichtung, poids, coefficient")
SCORE = _names("""score, mark, grade, points, marks, result, percent, percentage, nota, calificacion, note, punkte,
    bewertung, voto""")
