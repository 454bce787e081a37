"""What a reader's rows show about people."""

from stopout.core.options import Options
from stopout.core.signs import Sign
from stopout.sources.loading import open_events


def signs(path):
    """Each learner and sign that the reader gives, with the item where work is handed in."""
    with open_events(path, Options(threads=1), check=False) as loaded:
        rows = loaded.workspace.db.execute("select learner_id, sign, object from rows_read where sign > 0").fetchall()
    return {(learner, Sign(sign).name, *[item] * (sign == Sign.HANDED_IN)) for learner, sign, item in rows}
