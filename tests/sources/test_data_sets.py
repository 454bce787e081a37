from datetime import date

import numpy as np
import pytest

from stopout import StopoutError
from stopout.core.options import Options
from stopout.core.schedule import Schedule
from stopout.sources.loading import open_events

KDD = {
    "log_train.csv": "enrollment_id,time,source,event,object\n1,2014-06-14T09:38:29,server,nagivate,o\n"
    "2,2014-06-14T09:38:29,server,video,o\n",
    "enrollment_train.csv": "enrollment_id,username,course_id\n1,u,c\n",
    "truth_train.csv": "1,1\n3,0\n",
    "date.csv": "course_id,from,to\nc,2014-06-12,2014-07-11\n",
    "object.csv": "course_id,module_id,category,children,start\nc,o,chapter,,null\n",
}
RUN = "code_module,code_presentation"
OULAD = {
    "studentVle.csv": f"{RUN},id_student,id_site,date,sum_click\nA,2013B,5,9,-1,2\nA,2013B,5,9,-1,2\nA,2014J,5,8,3,1\n",
    "vle.csv": f"id_site,{RUN},activity_type\n9,A,2013B,forumng\n",
    "courses.csv": f"{RUN},module_presentation_length\nA,2013B,28\n",
    "assessments.csv": f"{RUN},id_assessment,date\nA,2013B,1,9\nA,2013B,2,?\n",
    "studentRegistration.csv": f"{RUN},id_student,date_registration,date_unregistration\nA,2013B,5,-9,10\n",
    "studentInfo.csv": f"{RUN},id_student,gender,final_result\nA,2013B,5,F,Withdrawn\n",
    "studentAssessment.csv": "id_assessment,id_student,date_submitted\n1,5,8\n",
}


@pytest.mark.parametrize("given", ["folder", "log", "every file"])
def test_kdd_finds_its_other_files(given, write, tmp_path):
    paths = [write(content, name) for name, content in KDD.items()]
    with open_events({"folder": tmp_path, "log": paths[0], "every file": paths}[given], Options()) as loaded:
        log, rows = (
            loaded.log,
            loaded.workspace.db.execute("select course_id, learner_id, event from events").fetchall(),
        )
        assert rows == [("c", "1", "navigate")]
        assert [group.reason for group in loaded.tally.left_out] == ["not in the enrolment file"]
        assert (log.labels(), log.categories(), log.notes) == ({(None, "1"): 1, (None, "3"): 0}, {"o": "chapter"}, [])
        assert log.schedules == {"c": Schedule(date(2014, 6, 12), date(2014, 7, 11))}


@pytest.mark.parametrize(("files", "missing"), [(KDD, "enrollment_train"), (OULAD, "vle")])
def test_a_missing_companion_is_named(files, missing, read, write):
    name, content = next(iter(files.items()))
    with pytest.raises(StopoutError, match=f"needs.* {missing}.csv"):
        read(write(content, name))


def test_oulad_dates_count_from_the_presentations_month(read, write, tmp_path):
    for name, content in OULAD.items():
        write(content, name)
    result = read(tmp_path)
    assert result.events == [
        *[("A-2013B", "5", "2013-01-31 00:00:00", "discussion")] * 4,
        ("A-2014J", "5", "2014-10-04 00:00:00", "other"),
    ]
    assert result.log.schedules == {
        "A-2013B": Schedule(date(2013, 2, 1), date(2013, 3, 1), (date(2013, 2, 10),), (), "A")
    }
    assert result.log.registrations.withdrawn[0] == np.datetime64("2013-02-11")
    with open_events(tmp_path, Options()) as loaded:
        assert list(loaded.log.demographics().columns) == ["gender"]


def test_xuetangx_labels_go_by_course_and_user(write, tmp_path):
    header = "enroll_id,username,course_id,session_id,action,object,time"
    write([header, "7,5,c,s,click_forum,,2015-10-15T22:14:11"], "train_log.csv")
    write("enroll_id,truth\n7,1\n", "train_truth.csv")
    write("id,course_id,start,end\n1,c,2015-10-01 08:00:00,2015-12-01 23:30:00\n", "course_info.csv")
    with open_events(tmp_path, Options()) as loaded:
        assert loaded.log.labels() == {("c", "5"): 1}
        assert loaded.log.schedules == {"c": Schedule(date(2015, 10, 1), date(2015, 12, 1))}
