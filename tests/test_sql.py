import duckdb
from hypothesis import example, given
from hypothesis import strategies as st

from stopout.engine.sql import lookup

WORD = st.text("ab|'é ", max_size=3)


@given(st.dictionaries(WORD, WORD, max_size=4), WORD)
@example({"": ""}, "")
@example({"a|b": "c", "b": "d|"}, "b")
def test_a_lookup_gives_what_the_mapping_does(mapping, key):
    assert duckdb.execute(f"select {lookup('key', mapping)} from (select ? as key)", [key]).fetchall() == [
        (mapping.get(key),)
    ]
