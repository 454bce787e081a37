import json
from pathlib import Path

import numpy as np
import pytest
from logs import day, school, visits

import stopout

SAVED = Path(__file__).with_name("model_v1.json")


@pytest.mark.parametrize("options", [{"as_of": day(34)}, {"as_of": day(5)}, {"as_of": day(5), "starter": False}])
def test_a_saved_model_gives_the_same_list(tmp_path, options):
    first = stopout.predict(school(), out=tmp_path, **options)
    again = stopout.predict(school(), as_of=options["as_of"], model=tmp_path / "model.json")
    for column in ("learner_id", "risk", "reasons"):
        np.testing.assert_array_equal(again.table[column], first.table[column])


def test_a_version_1_file_still_predicts_what_it_did():
    log = visits({"keen": range(21), "fading": [0, 1, 2, 3, 8, 15], "new": [20], "gone": [0, 1]})
    table = stopout.predict(log, as_of=day(20), model=SAVED).to_pandas()
    assert dict(zip(table.learner_id, table.risk, strict=True)) == pytest.approx(
        {"new": 0.4912, "fading": 0.4047, "keen": 0.067, "gone": 0.6987}, abs=2e-4
    )


def damaged(change):
    document = json.loads(SAVED.read_text())
    change(document)
    return json.dumps(document)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "not a stopout model"),
        ("[1]", "not a stopout model"),
        ("[" * 100_000, "not a stopout model"),
        (damaged(lambda d: d.update(version=3)), "newer stopout"),
        (damaged(lambda d: d["parts"][0]["network"]["biases"].pop()), "damaged"),
        (damaged(lambda d: d["parts"][0]["network"].update(thresholds=None)), "damaged"),
        (damaged(lambda d: d["parts"][0]["features"].__setitem__(0, "shoe_size")), "shoe_size"),
        (damaged(lambda d: d.update(examples=float("inf"))), "damaged"),
        (damaged(lambda d: d["parts"][0]["network"]["biases"].__setitem__(0, 10**400)), "damaged"),
    ],
    ids=range(9),
)
def test_a_bad_file_gets_a_clear_error(tmp_path, text, message):
    (tmp_path / "model.json").write_text(text)
    with pytest.raises(stopout.StopoutError, match=message):
        stopout.predict(visits({"a": range(9)}), model=tmp_path / "model.json")
