"""Writers of one log in every format. They are SQL, so a million events take seconds.

Each takes a connection, a relation of `course_id, learner_id, time, event, object` and an empty folder, and returns
the path to pass to stopout. Learner ids should be numbers above 1 that no two courses share. A format that has no
event for a kind writes `access` in its place; all have `SHARED_KINDS`.
"""

import json
from functools import partial

from stopout.engine.sql import literal, lookup

SHARED_KINDS = ("problem", "discussion", "access", "navigate")
ISO = "strftime(time, '%Y-%m-%dT%H:%M:%S.%gZ')"
AS_JSON = "format json"
AS_ARRAY = "format json, array true"


def simulated_course(db, learners=30, events=3000, days=40, course="AAA-2024A"):
    """Seeded clicks on whole minutes, from 1 January 2024."""
    return db.sql(f"""
        select {literal(course)} as course_id, (100 + hash(n, 1) % {learners})::varchar as learner_id,
            timestamp '2024-01-01' + to_minutes((hash(n, 2) % ({days} * 1440))::bigint) as time,
            {literal(SHARED_KINDS)}[1 + (hash(n, 3) % 4)::int] as event, (500 + hash(n, 4) % 20)::varchar as object
        from range({events}) as numbers(n)
    """)


def _by_kind(**names):
    return f"coalesce({lookup('event', names)}, {literal(names['access'])})"


def _copy(db, events, query, path, options="format csv"):
    events.create_view("simulated")
    db.execute(f"copy ({query}) to {literal(path)} ({options})")
    return path


def plain(db, events, folder, name="events.csv", options="format csv"):
    return _copy(db, events, "from simulated", folder / name, options)


def other_table(db, events, folder):
    query = """select learner_id as "Student ID", strftime(time, '%d.%m.%Y %H:%M') as "Date/Time",
        upper(event) as "Action", course_id as "Course" from simulated"""
    return _copy(db, events, query, folder / "export.csv", "delimiter ';'")


def kdd(db, events, folder):
    enrolments = "select distinct learner_id as enrollment_id, 'u' || learner_id as username, course_id from simulated"
    _copy(db, events, enrolments, folder / "enrollment_train.csv")
    log = """select learner_id as enrollment_id, strftime(time, '%Y-%m-%dT%H:%M:%S') as time, 'server' as source,
        replace(event, 'navigate', 'nagivate') as event, object from simulated"""
    _copy(db, events, log, folder / "log_train.csv")
    return folder


def oulad(db, events, folder):
    run = r"regexp_replace(course_id, '-2024A$', '') as code_module, '2024A' as code_presentation"
    activity = _by_kind(problem="quiz", discussion="forumng", wiki="ouwiki", navigate="homepage", access="oucontent")
    site = "hash(event, object) % 100000000 as id_site"
    _copy(db, events, f"select distinct {site}, {run}, {activity} as activity_type from simulated", folder / "vle.csv")
    clicks = f"""select {run}, learner_id as id_student, {site}, time::date - date '2024-01-01' as date, 1 as sum_click
        from simulated"""
    _copy(db, events, clicks, folder / "studentVle.csv")
    return folder


def xuetangx(db, events, folder):
    action = _by_kind(
        video="play_video",
        problem="problem_check",
        discussion="click_forum",
        navigate="click_info",
        page_close="close_courseware",
        access="click_courseware",
    )
    query = f"""select learner_id as enroll_id, learner_id as username, course_id, md5(learner_id) as session_id,
        {action} as action, object, strftime(time, '%Y-%m-%dT%H:%M:%S') as time from simulated"""
    return _copy(db, events, query, folder / "train_log.csv")


MOODLE_MODULE = _by_kind(problem="quiz", discussion="forum", wiki="wiki", access="page")
MOODLE_LANGUAGES = {
    "en": (
        "Time,User full name,Affected user,Event context,Component,Event name,Description,Origin,IP address",
        "strftime(time, '%-d/%m/%y, %H:%M:%S')",
    ),
    "de": (
        "Zeit,Vollständiger Name,Betroffene/r Nutzer/in,Ereigniskontext,Komponente,Ereignisname,Beschreibung,"
        "Herkunft,IP-Adresse",
        """day(time) || '. ' || ['Januar', 'Februar', 'März', 'April', 'Mai', 'Juni', 'Juli', 'August', 'September',
            'Oktober', 'November', 'Dezember'][month(time)] || strftime(time, ' %Y, %H:%M:%S')""",
    ),
}


def moodle_report(db, events, folder, language="en", as_json=False):
    header, time = MOODLE_LANGUAGES[language]
    names = [name.lower().replace(" ", "") if as_json else name for name in header.split(",")]
    for number, (course,) in enumerate(events.project("course_id").distinct().order("course_id").fetchall(), 2):
        query = f"""
            from (
                select {time}, 'Learner ' || learner_id, '-',
                    if(event = 'navigate', 'Course: ' || course_id, 'Item: ' || object),
                    if(event = 'navigate', 'System', {MOODLE_MODULE}),
                    if(event = 'navigate', 'Course viewed', 'Course module viewed'),
                    'The user with id ''' || learner_id || ''' viewed the ' || if(event = 'navigate',
                        'course with id ''{number}''.',
                        '''' || {MOODLE_MODULE} || ''' activity with course module id ''' || object || '''.'),
                    'web', '192.0.2.1'
                from simulated where course_id = {literal(course)} order by time desc
            ) as report({", ".join(map(partial(json.dumps, ensure_ascii=False), names))})"""
        path = folder / f"logs_{number}_20240301-0900.{'json' if as_json else 'csv'}"
        _copy(db, events, query, path, AS_ARRAY if as_json else "format csv")
        if as_json:
            path.write_bytes(b"[" + path.read_bytes() + b"]")
    return folder


def moodle_table(db, events, folder):
    query = rf"""
        select row_number() over () as id,
            if(event = 'navigate', '\core\event\course_viewed',
                '\mod_' || {MOODLE_MODULE} || '\event\course_module_viewed') as eventname,
            2 as edulevel, if(event = 'navigate', 50, 70) as contextlevel, object as contextinstanceid,
            learner_id as userid, course_id as courseid, 0 as anonymous, 'N;' as other,
            epoch(time)::bigint as timecreated, 'web' as origin, null as realuserid
        from simulated"""
    return _copy(db, events, query, folder / "mdl_logstore_standard_log.tsv", r"delimiter '\t', nullstr '\N'")


def openedx(db, events, folder, prefixed=False):
    name = _by_kind(
        video="play_video",
        problem="problem_check",
        discussion="edx.forum.thread.viewed",
        navigate="seq_goto",
        page_close="page_close",
        wiki="/courses/@/wiki/",
        access="/courses/@/courseware/",
    )
    record = f"""json_object(
        'username', 'u' || learner_id, 'event_source', 'server', 'time', strftime(time, '%Y-%m-%dT%H:%M:%S.%f+00:00'),
        'event_type', replace({name}, '@', course_id) || if(suffix({name}, '/'), object, ''),
        'context', json_object('course_id', course_id, 'user_id', learner_id::bigint, 'path', '/event'),
        'event', json_object('id', object)::varchar, 'agent', 'Mozilla/5.0 (X11; Linux x86_64)', 'page', null)"""
    prefix = "time::varchar || ',000 INFO 7 [tracking] [user None] [ip None] logger.py:41 - '" if prefixed else "''"
    options = "format csv, header false, quote '', escape ''" + (", compression gzip" if prefixed else "")
    path = folder / ("tracking.log-20240301.gz" if prefixed else "tracking.log")
    return _copy(db, events, f"select {prefix} || {record} from simulated", path, options)


def canvas_logs(db, events, folder, name="part-00000.json", options=AS_JSON):
    page = _by_kind(
        problem="quizzes", discussion="discussion_topics", navigate="modules", video="media_objects", access="pages"
    )
    query = f"""
        select {{'ts': '2030-01-01T00:00:00Z', 'action': 'U'}} as meta,
            {{'id': md5(row_number() over ()::varchar)}} as key,
            {{'timestamp': {ISO}, 'user_id': learner_id, 'course_id': course_id, 'http_status': '200',
              'url': '/courses/' || course_id || '/' || {page} || if(event = 'navigate', '', '/' || object),
              'web_application_controller': {page}}} as value
        from simulated"""
    if name.endswith(".csv"):
        query = f"""select key.id as "key.id", columns(* exclude (key)) as 'value.\\0'
            from (select key, unnest(value) from ({query}))"""
    return _copy(db, events, query, folder / name, options)


def canvas_activity(db, events, folder):
    content = _by_kind(
        problem="course.quizzes.quiz",
        discussion="course.topics.topic",
        navigate="course.home",
        access="course.pages.page",
    )
    query = f"""select learner_id as "User Id", 'Learner ' || learner_id as "Student Name", course_id as "Course Id",
        {content} as "Content Type", object as "Content Name", count(*) as "Times Viewed", 0 as "Times Participated",
        time::date as "Start Date", min(time) as "First Viewed" from simulated group by all"""
    return _copy(db, events, query, folder / "course_activity.csv")


def xapi(db, events, folder, name="statements.jsonl", options=AS_JSON):
    kind = _by_kind(
        video="video", problem="assessment", discussion="forum", wiki="wiki", navigate="section", access="page"
    )
    event = "course_id, learner_id, time, event, object"  # a statement has the same id in every export
    query = f"""
        select md5(concat({event}, row_number() over (partition by {event}))) as id, {ISO} as timestamp,
            {{'account': {{'homePage': 'https://lms.example.org', 'name': learner_id}}}} as actor,
            {{'id': 'http://id.tincanapi.com/verb/viewed'}} as verb,
            {{'id': 'https://lms.example.org/' || object, 'definition': {{'type': 'https://example.org/' || {kind}}}}}
                as object,
            {{'contextActivities': {{'parent': [
                {{'id': course_id, 'definition': {{'type': 'http://adlnet.gov/expapi/activities/course'}}}}
            ]}}}} as context
        from simulated"""
    return _copy(db, events, query, folder / name, options)


def caliper(db, events, folder, in_envelopes=False):
    kind = _by_kind(
        video="MediaEvent",
        problem="AssessmentEvent",
        discussion="ThreadEvent",
        navigate="NavigationEvent",
        access="ViewEvent",
    )
    query = f"""
        select 'urn:uuid:' || md5(row_number() over ()::varchar) as id, {kind} as type, 'Viewed' as action,
            {{'id': 'urn:instructure:canvas:user:' || learner_id, 'type': 'Person'}} as actor,
            'https://lms.example.org/' || object as object, {ISO} as eventTime,
            {{'id': course_id, 'type': 'CourseOffering'}} as "group"
        from simulated"""
    if in_envelopes:
        query = f"select 'https://lms.example.org' as sensor, list(e) as data from ({query}) as e group by eventTime"
    return _copy(db, events, query, folder / "caliper.jsonl", AS_JSON)


FORMATS = {
    "table-csv": plain,
    "table-gzip": partial(plain, name="events.csv.gz", options="format csv, compression gzip"),
    "table-parquet": partial(plain, name="events.parquet", options="format parquet"),
    "table-jsonl": partial(plain, name="events.jsonl", options=AS_JSON),
    "table-day-first": other_table,
    "kdd2015": kdd,
    "oulad": oulad,
    "xuetangx": xuetangx,
    "moodle-report": moodle_report,
    "moodle-report-german": partial(moodle_report, language="de"),
    "moodle-report-json": partial(moodle_report, as_json=True),
    "moodle-table": moodle_table,
    "openedx": openedx,
    "openedx-tutor-gzip": partial(openedx, prefixed=True),
    "canvas-logs": canvas_logs,
    "canvas-logs-csv": partial(canvas_logs, name="part-00000.csv", options="format csv"),
    "canvas-logs-parquet": partial(canvas_logs, name="part-00000.parquet", options="format parquet"),
    "canvas-activity": canvas_activity,
    "xapi": xapi,
    "xapi-array": partial(xapi, name="statements.json", options=AS_ARRAY),
    "caliper": caliper,
    "caliper-envelopes": partial(caliper, in_envelopes=True),
}
"""Each name starts with that of the format which should be recognised."""
