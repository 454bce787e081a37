"""What a reader of the list should know of how it was made."""

from stopout.activity.days import day_date, day_number
from stopout.events import Tally
from stopout.forecast.forecast import Forecast
from stopout.readers import Log


def what_was_read(log: Log, tally: Tally) -> str:
    left_out = ", ".join(f"{group.reason} ({group.rows:,})" for group in tally.left_out[:3])
    line = f"Read {tally.rows:,} rows from {log.files:,} file{'s' * (log.files != 1)} ({', '.join(log.formats)})."
    if left_out:
        rows = sum(group.rows for group in tally.left_out)
        line += f" Left out {rows:,}: {left_out}{', and more' * (len(tally.left_out) > 3)}. See stopout inspect."
    return line


def notes_on(forecast: Forecast, *, day_was_chosen: bool, model_was_given: bool) -> list[str]:
    model, notes = forecast.model, []
    if day_was_chosen:
        notes.append(f"As of {forecast.as_of}, the last complete day of the log. --as-of picks another.")
    if not model.gives_risk:
        if model_was_given:
            why = "The given model learned from no outcomes"
        elif model.examples:
            why = "In the weeks so far everyone stayed, or everyone left, so there is no difference to learn from"
        else:
            why = "No week's outcome is known yet"
        how = "a starter model learned from other courses" if model.parts else "days absent, then by fewest active days"
        notes.append(f"{why}. Learners are ranked by {how}, and risk is left empty.")
    if model.learned_through > day_number(forecast.as_of):
        notes.append(
            f"The given model learned from days up to {day_date(model.learned_through)}, so this is no fair test."
        )
    courses = forecast.courses
    short = courses["cut_short"]
    if short.any():
        ends = [
            f"{course} ({day})"
            for course, day in zip(courses["course_id"][short], courses["last_seen"][short], strict=True)
        ]
        notes.append(
            f"The log stops early for {_some(ends)}. "
            "If the course or its export ended then, the ranks and risks there are not to be trusted."
        )
    if len(quiet := courses["course_id"][courses["after_slump"] & ~short]):
        notes.append(
            f"Most of the class was away lately in {_some(quiet.tolist())}. That is taken for a holiday: "
            "risks and the numbers in reasons skip those days. If the course has ended, give its dates with --courses."
        )
    return notes


def _some(names: list[str]) -> str:
    return ", ".join(names[:3]) + f" and {len(names) - 3} more" * (len(names) > 3)
