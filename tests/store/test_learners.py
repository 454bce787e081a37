"""Keeping learners in step with the roster, many at a time."""

import numpy as np
import pytest
from django.db import connection

from stopout.store.bulk import STATEMENTS_PER_WRITE, insert, select
from stopout.store.home import open_home
from stopout.store.learners import keep_learners
from stopout.store.models import Learner, Role


def keep(course_id, names, **options):
    learners = {"course_id": np.full(len(names), course_id, object), "learner_id": np.array(list(names), object)}
    return keep_learners(learners, {"name": np.array(list(names.values()), object)}, **options).tolist()


def test_only_the_learners_who_changed_are_written(tmp_path):
    with open_home(tmp_path / "home"):
        other, first = keep("other", {"a": "Other"}), keep("c", {"a": "Ana", "b": None})
        before = connection.connection.total_changes
        assert keep("c", {"b": None, "a": "Ana"}) == first[::-1]
        assert connection.connection.total_changes == before
        assert keep("c", {"a": "Ana", "b": "Bø"}) == first
        assert connection.connection.total_changes == before + 1
        *_, added = keep("c", {"a": "Earlier name", "c": "Cy"}, describe=False)
        kept = {pk: search.strip() for pk, search in Learner.objects.values_list("pk", "search")}
        assert kept == {other[0]: "a other", first[0]: "a ana", first[1]: "b bo", added: "c cy"}


@pytest.mark.parametrize("count", [0, 1, 333, 334, 333 * STATEMENTS_PER_WRITE + 334])
def test_any_number_of_rows_comes_back_as_it_was_inserted(tmp_path, count):
    ids, staff = np.arange(count).astype(str).astype(object), np.arange(count) % 3 == 0
    with open_home(tmp_path / "home"):
        insert(Role, {"course_id": np.full(count, "100%s"), "learner_id": ids, "staff": staff})
        found = select(Role.objects.order_by("pk"), id=("learner_id", object), staff=("staff", bool))
    assert found["id"].tolist() == ids.tolist() and found["staff"].tolist() == staff.tolist()
