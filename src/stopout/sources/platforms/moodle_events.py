"""What Moodle's events mean, by class name. The log table and xAPI statements from Moodle both carry those."""

from stopout.engine.sql import any_of, let, lookup
from stopout.sources.row_types import RowType, declare

# "Teaching level" is no sign of staff: a learner who finishes a quiz causes user_graded, and one who enrols
# themself causes role_assigned. Only what needs a teacher's permission is listed as a staff action.
EVENTS = declare(
    NAVIGATE="""course_viewed section_viewed course_module_instance_list_viewed grade_report_viewed
        course_resources_list_viewed user_list_viewed user_profile_viewed course_user_report_viewed
        badge_listing_viewed recent_activity_viewed""",
    PROBLEM="""attempt_reviewed attempt_summary_viewed question_answered statement_received
        scoreraw_submitted status_submitted attempt_submitted""",
    VIDEO="recording_viewed",
    OTHER="attendance_taken_by_student",
    STAFF_ACTION="""course_module_created course_module_updated course_module_deleted course_updated
        course_section_updated course_section_deleted course_backup_created course_restored course_reset_started
        grading_table_viewed grading_form_viewed submission_graded all_submissions_downloaded extension_granted
        attempt_preview_started edit_page_viewed question_manually_graded essay_assessed attendance_taken
        user_loggedinas report_log/report_viewed report_loglive/report_viewed report_participation/report_viewed
        user_override_created mod_quiz/report_viewed gradereport_grader/grade_report_viewed""",
    MARKING="user_graded grade_deleted grade_item_created grade_item_updated attempt_regraded",
    SYSTEM="""course_completed badge_awarded badge_revoked attempt_abandoned attempt_becameoverdue
        course_section_created course_created course_reset_ended certificate_issued certificate_revoked""",
    ECHO="course_module_completion_updated mod_forum/assessable_uploaded",
    BACKGROUND="attempt_autosaved",
    NO_COURSE="user_loggedin user_loggedout user_login_failed dashboard_viewed mycourses_viewed",
)
HANDING_IN = (
    *("mod_assign/assessable_submitted", "mod_quiz/attempt_submitted"),
    *("mod_workshop/submission_created", "mod_turnitintooltwo/add_submission"),
)
FAMILIES = {
    RowType.ENROLMENT: ("user_enrolment_", "role_", "group_member_", "enrol_instance_"),
    RowType.SYSTEM: ("notification_", "webservice_", "email_"),
}
COMPONENTS = declare(
    PROBLEM="""mod_quiz mod_assign mod_workshop mod_turnitintooltwo assignsubmission_file
        assignsubmission_onlinetext assignsubmission_comments""",
    DISCUSSION="mod_forum mod_chat mod_hsuforum mod_forumng mod_moodleoverflow",
    WIKI="mod_wiki mod_ouwiki",
    ACCESS="""mod_resource mod_page mod_url mod_folder mod_book mod_imscp mod_lti mod_glossary mod_data
        mod_lesson mod_scorm mod_h5pactivity mod_hvp booktool_print""",
    VIDEO="mod_videotime mod_supervideo mod_kalvidres mod_videofile mod_opencast",
    OTHER="mod_choice mod_feedback mod_survey mod_questionnaire",
)


def row_type(class_name: str, teaching: str = "false") -> str:
    r"""SQL for the row type of a class such as \mod_quiz\event\attempt_viewed, however many its backslashes."""
    families = " ".join(f"when {any_of('prefix', 'e[-1]', starts)} then {each}" for each, starts in FAMILIES.items())
    qualified = {name: each for name, each in EVENTS.items() if "/" in name}
    judged = f"""coalesce(
        {lookup("e[1] || '/' || e[-1]", qualified)},
        {lookup("e[-1]", EVENTS)},
        case {families} when {teaching} then {RowType.MARKING} end,
        {lookup("e[1]", COMPONENTS)},
        if(e[-1] = 'course_module_viewed', {RowType.ACCESS}, {RowType.OTHER}))"""
    return let("e", _steps(class_name), judged)


def hands_in(class_name: str) -> str:
    """SQL for whether a class is that of work, or a quiz, being handed in."""
    return let("e", _steps(class_name), f"e[1] || '/' || e[-1] in {HANDING_IN}")


def _steps(class_name: str) -> str:
    return rf"list_filter(string_split({class_name}, '\'), lambda step: step <> '')"
