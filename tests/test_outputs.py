import csv

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stopout import StopoutError
from stopout.outputs import replacing, write_csv


def test_an_interrupted_run_leaves_earlier_outputs_whole(tmp_path):
    (tmp_path / "a").write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing(tmp_path) as folder:
        (folder / "a").write_text("new")
        raise KeyboardInterrupt
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"a": "old"}


def test_a_folder_in_the_way_stops_every_replacement(tmp_path):
    (tmp_path / "a").write_text("old")
    (tmp_path / "b").mkdir()
    with pytest.raises(StopoutError, match="it is a folder"), replacing(tmp_path) as folder:
        for name in "ab":
            (folder / name).write_text("new")
    assert (tmp_path / "a").read_text() == "old"


@given(
    texts=st.lists(st.text(st.characters(codec="utf-8"), max_size=6) | st.sampled_from(["=1", " @a", "-2"]), min_size=1)
)
def test_any_text_reads_back_and_none_starts_a_formula(tmp_path_factory, texts):
    path = tmp_path_factory.mktemp("csv") / "table.csv"
    write_csv(path, {"text": np.array(texts, object), "number": np.full(len(texts), -1.5)})
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    for text, row in zip(texts, rows, strict=True):
        assert row["text"] in (text, "'" + text)
        assert not row["text"].lstrip().startswith(tuple("=+-@"))
        assert row["number"] == "-1.5"
