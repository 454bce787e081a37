"""What the words of Moodle's Logs report mean.

Descriptions are in English on every site, so they come first. Headings, components and event names are translated,
and are known here in English, Spanish, German, French, Portuguese and Italian.
"""

import re
import unicodedata

from stopout.core.signs import Sign
from stopout.sources.files.preview import plain
from stopout.sources.platforms.moodle_events import COMPONENTS, EVENTS
from stopout.sources.row_types import RowType

HEADINGS = {
    "moment": "time, hora, zeit, heure, data e hora, data/ora, ora, time created, timestamp, date time, date",
    "person": """user full name, nombre completo del usuario, vollständiger name, nom complet de l'utilisateur,
        nom complet, nome completo do utilizador, nome completo, nome completo dell'utente, full name, user,
        username""",
    "affected": """affected user, usuario afectado, betroffene/r nutzer/in, utilisateur concerné, utilisateur touché,
        utilizador afetado, usuário afetado, utente coinvolto""",
    "context": """event context, contexto del evento, ereigniskontext, contexte de l'événement, contexto do evento,
        contesto dell'evento""",
    "component": "component, componente, komponente, composant",
    "action": "event name, nombre evento, nombre del evento, ereignisname, nom de l'événement, nome do evento, evento",
    "description": "description, descripción, beschreibung, descrição, descrizione",
    "origin": "origin, origen, herkunft, origine, origem",
}
"""In the report's own order."""

GUESTS = ("Guest user", "Invitado", "Gast", "Visiteur anonyme", "Visitante", "Utilizador visitante", "Ospite")
COURSE_WORDS = ("Course", "Curso", "Kurs", "Cours", "Disciplina", "Corso")
LOGGED_IN_AS = re.compile(r"(.+) (?:as|como|als|en tant que|come) (.+)")

MODULES = {
    "mod_quiz": "quiz cuestionario examen test teste questionario",
    "mod_assign": """assignment tarea aufgabe devoir trabalho tarefa compito filesubmissions archivosenviados
        dateiabgabe remisesdefichiers submissaodeficheiros enviodearquivos consegnafile onlinetextsubmissions
        entregasdetextoenlinea texteingabeonline remisedetextesenligne submissoesdetextoonline consegnetestoonline
        submissioncomments comentariosdelaentrega abgabekommentare comentariosasubmissao commentialleconsegne""",
    "mod_turnitintooltwo": "turnitinassignment2",
    "mod_workshop": "workshop taller gegenseitigebeurteilung atelier",
    "mod_forum": "forum foro chat openforum forumng",
    "mod_wiki": "wiki ouwiki",
    "mod_resource": "file recurso archivo datei fichier ficheiro arquivo risorsa",
    "mod_page": "page pagina textseite",
    "mod_url": "url linkurl",
    "mod_folder": "folder carpeta verzeichnis dossier pasta cartella",
    "mod_book": "book libro buch livre livro",
    "mod_glossary": "glossary glosario glossar glossaire glossario",
    "mod_data": "database basededatos datenbank basededonnees basededados",
    "mod_lesson": "lesson leccion lektion lecon licao lezione",
    "mod_scorm": "scormpackage paquetescorm lernpaket paquetagescorm pacotescorm pacchettoscorm",
    "mod_lti": "externaltool lti herramientaexterna externestool outilexterne ferramentaexterna toolesterno",
    "mod_hvp": "h5p",
    "mod_choice": "choice consulta abstimmung sondage sondagem scelta feedback survey",
}
_MODULE_OF = {label: module for module, labels in MODULES.items() for label in labels.split()}

DESCRIPTIONS = {
    RowType.STAFF_ACTION: (
        r"(created|updated|deleted) the '\w+' activity|deleted the course module|' updated the course with id",
        r"(updated|deleted) section number|created a backup|restored (the|old) course|started the reset",
        r"viewed the grading (table|form)|has graded the submission|downloaded all the submissions",
        r"granted an extension|manually graded|has marked the essay|viewed the edit page",
        r"^User with id \S+ took attendance",
        r"viewed the (live log|log|grader|course participation) report (for|in) the (course|gradebook)",
        r"viewed the report '\w+' for the quiz|has logged in as| previewed by the user",
    ),
    RowType.MARKING: (r"(updated|deleted) the grade with|(created|updated|deleted) a grade item|regraded",),
    RowType.ENROLMENT: (r"enrolled the user|the enrolment|enrolment method|assigned the role|(to|from) the group",),
    RowType.ECHO: (r"completion state|has posted content in the forum",),
    RowType.BACKGROUND: (r"auto-?saved",),
    RowType.SYSTEM: (
        r"completed the course|has been awarded|has had (the|their) (badge|attempt.*(abandoned|re-opened))|overdue",
        r"has been issued|notification|web service|^The reset of|created section number|' created the course with",
    ),
    RowType.NO_COURSE: (r"has logged (in|out)|Login failed|their dashboard|their my courses",),
    RowType.NAVIGATE: (
        r"viewed the (course|section|instance list|list of|profile|user report|overview report)(?! module)",
        r"viewed the recent activity",
    ),
    RowType.PROBLEM: (r"has answered the|tracking xAPI statement|submitted the element",),
    RowType.VIDEO: (r"viewed a recording",),
}

EVENT_NAMES = {
    RowType.STAFF_ACTION: (
        r"^modulo d[eo] (curso|disciplina) (cr[ei]ado|ac?tualizado)|^kursmodul (angelegt|aktualisiert)",
        r"^module de cours (cree|modifie)|^(creato|aggiornato) modulo corso",
        r"^(curso ac?tualizado|kurs aktualisiert|cours modifie|disciplina atualizada|aggiornato corso)$",
        r"^formulario de (calificaciones|avaliacao)|^bewertungs(formular|tabelle)|^(formulaire|table) d evaluation",
        r"^visualizacion de las calificaciones|^grelha de avaliacao|(schema di|tabella delle) valutazion",
        r"submission has been graded|calificado el envio|losung wurde bewertet|devoir evalue|submissao foi avaliada",
        r"valutata una consegna|submissions are being downloaded|logged in as",
        r"preview started|vista previa del intento|vorschau des test|^previsualisation de|^pre visualizacao da",
        r"anteprima tentativo|^log report viewed|^informe de registros visto|^logbericht angezeigt|^journal consulte",
        r"^relatorio de registos de atividade visualizado|^visualizzato report log$|^grader report viewed",
    ),
    RowType.MARKING: (
        r"^(usuario calificado|nutzer in bewertet|utilisateur evalue|utilizador avaliado|valutato utente)$",
    ),
    RowType.ENROLMENT: (
        r"enrol|matricul|eingeschrieben|einschreibung|inscrit dans|inscrito na|iscritto utente|^role? |^rolle ",
        r"aus kurs abgemeldet|desinscrit|excluido da disciplina|^inscription d utilisateur|iscrizione utente",
        r"^papel |ruolo|^group member|^m[i]?embro d\w+ grupo|^gruppenmitglied|^membre .* groupe|membro del gruppo",
    ),
    RowType.ECHO: (
        r"activity completion updated|^finalizacion de actividad|^abschluss fur aktivitat|^achevement d activite",
        r"conclusao de atividade|completamento attivita|content has been posted|contenido ha sido publicado",
        r"^inhalte wurden bereit|^contenu poste|publicado algum conteudo|^inserito intervento nel forum",
    ),
    RowType.BACKGROUND: (r"auto ?saved",),
    RowType.SYSTEM: (
        r"^(curso finalizado|kurs beendet|cours termine|disciplina concluida|completato corso)$|^notification",
        r"^(insignia concedida|badge (verliehen|decerne|rilasciat)|medalha atribuida)|abb?andon|versuch aufgegeben",
        r"time limit exceeded|(tiempo|tempo|duree) limite|^zeit fur testversuch|^web service",
    ),
    RowType.NO_COURSE: (
        r"has logged (in|out)|login failed|dashboard|iniciado sesion|ist angemeldet|^utilisateur connecte$",
        r"autenticou se|^autenticato utente$",
    ),
    RowType.NAVIGATE: (r"^(curso visto|kurs angezeigt|cours consulte|disciplina visualizada|visualizzato corso)$",),
}
"""Patterns for a name in lower case, without accents or punctuation. Most English names spell their class."""

SIGNS = {
    Sign.HANDED_IN: (
        r"has submitted the (submission|attempt) with|created the submission with id .* workshop",
        r"^(a submission has been|quiz attempt) submitted$|^add submission$|^se ha enviado una entrega|^intento enviado"
        r"|^eine losung wurde abgegeben|^testversuch eingereicht|^travail de devoir remis|^tentative de test envoyee"
        r"|^foi enviada uma nova submissao|^tentativa de teste submetida|^effettuata una consegna|^inviato tentativo",
    ),
    Sign.WITHDRAWN: (
        r"' unenrolled the user",
        r"^user unenrolled|aus kurs abgemeldet|desinscrit|excluido da disciplina|^disiscritto|desmatriculado",
    ),
    Sign.ENROLLED: (
        r"' enrolled the user",
        r"^user enrolled|in kurs eingeschrieben|^utilisateur inscrit|^utilizador inscrito|^iscritto utente",
    ),
    Sign.CREATED_COURSE: (r"' created the course with id", r"^course created$"),
}
"""For each sign, a pattern for the description and one for the event's name."""

_COURSE_VIEWED = re.compile(f"^course viewed$|{EVENT_NAMES[RowType.NAVIGATE][0]}")


def _words(text: str) -> str:
    letters = (letter for letter in unicodedata.normalize("NFKD", text.lower()) if not unicodedata.combining(letter))
    return re.sub(r"\W+", " ", "".join(letters)).strip()


def _without_titles(description: str) -> str:
    """Titles that people typed are quoted, and must not be taken for Moodle's own words."""
    return re.sub(r"(?<= )'[^']* [^']*'(?=[ .)]|$)", "''", description)


def sign(event: str, description: str) -> Sign | None:
    """What a kind of row shows about a person, roles aside."""
    description, name = _without_titles(description), _words(event)
    found = (each for each, (said, named) in SIGNS.items() if re.search(said, description) or re.search(named, name))
    return next(found, None)


def is_submission(event: str, description: str) -> bool:
    """Whether a row is of work handed in, or of an interactive exercise, which teachers also try."""
    return sign(event, description) == Sign.HANDED_IN or _words(event).endswith("attempt submitted")


def is_extension(event: str, description: str) -> bool:
    """Whether a row is of a teacher giving one learner more time for an assignment or a quiz."""
    said = re.search("granted an extension|created the override .* for the user with", _without_titles(description))
    return bool(said) or _words(event) in ("an extension has been granted", "user override created")


def is_course_view(event: str) -> bool:
    """Whether an event's name is that of opening the course page."""
    return bool(_COURSE_VIEWED.search(_words(event)))


def row_type(component: str, event: str, description: str) -> RowType:
    """The type of a row, by its description if that is known, then its event, then its component.

    >>> row_type("Foro", "Tema visto", "").name, row_type("", "", "The user viewed the 'quiz' activity").name
    ('DISCUSSION', 'PROBLEM')
    """
    description, name = _without_titles(description), _words(event)
    for text, rules in ((description, DESCRIPTIONS), (name, EVENT_NAMES)):
        for found, patterns in rules.items():
            if re.search("|".join(patterns), text):
                return found
    named = re.search(r"the '(\w+)' activity|the (assign|quiz|forum|wiki|workshop|book|lesson|glossary)", description)
    module = _MODULE_OF.get(plain(component)) or (f"mod_{named[1] or named[2]}" if named else "")
    opened = name == "course module viewed" or "' activity with" in description
    return EVENTS.get(name.replace(" ", "_")) or COMPONENTS.get(module, RowType.ACCESS if opened else RowType.OTHER)
