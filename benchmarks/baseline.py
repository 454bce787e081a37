"""The same job in pandas and LightGBM: python benchmarks/baseline.py LOG --as-of DAY --out DIR

LOG is a plain event table as CSV, or an Open edX tracking log. It writes risks alone: no reasons, no report.
"""

import argparse
import json
from pathlib import Path

import numpy as np
import pandas as pd
import rivals

WHO = ["course_id", "learner_id"]


def read_events(path: Path) -> pd.DataFrame:
    if path.suffix == ".csv":
        return pd.read_csv(path, engine="pyarrow", usecols=[*WHO, "time", "event"])
    columns: dict[str, list] = {name: [] for name in (*WHO, "time", "event")}
    with path.open("rb") as file:
        for line in file:
            record = json.loads(line)
            columns["course_id"].append(record["context"]["course_id"])
            columns["learner_id"].append(record["context"]["user_id"])
            columns["time"].append(record["time"])
            name = record["event_type"]
            columns["event"].append(name.split("/", 4)[3] if name[0] == "/" else name)
    return pd.DataFrame(columns)


def daily_table(events: pd.DataFrame, as_of: pd.Timestamp) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The learners, and a row for each of their active days with its counts and its time on task."""
    learners = events.groupby(WHO, sort=False)
    moment = pd.to_datetime(events["time"], format="ISO8601", utc=True).dt.tz_localize(None)
    clicks = pd.DataFrame({"learner": learners.ngroup(), "moment": moment, "kind": events["event"].astype("category")})
    clicks["ago"] = (as_of - moment.dt.floor("D")).dt.days
    clicks = clicks[clicks["ago"] >= 0].sort_values(["learner", "moment"])
    clicks["seconds"] = clicks.groupby("learner")["moment"].diff().dt.total_seconds().clip(upper=1800)
    days = clicks.groupby(["learner", "ago", "kind"], observed=True).size().unstack(fill_value=0)
    days = days.set_axis([f"kind_{number}" for number in range(days.shape[1])], axis=1)
    days = days.assign(clicks=days.sum(axis=1), days=1, seconds=clicks.groupby(["learner", "ago"])["seconds"].sum())
    return learners.size().reset_index()[WHO], days.reset_index()


def describe(days: pd.DataFrame, cut: int, course: np.ndarray) -> pd.DataFrame:
    """Features as they stood `cut` days before the last."""
    past = days[days["ago"] >= cut].assign(ago=lambda table: table["ago"] - cut)
    for half_life in (2, 7, 21):
        past[f"faded_{half_life}"] = 0.5 ** (past["ago"] / half_life)
        past[f"faded_clicks_{half_life}"] = past[f"faded_{half_life}"] * np.log1p(past["clicks"])
    ago, week = past.groupby("learner")["ago"], past[past["ago"] < 7][days.columns].drop(columns="ago")
    table = past.drop(columns="ago").groupby("learner").sum()
    table = table.join(week.groupby("learner").sum().add_suffix("_week")).fillna(0)
    table = table.assign(absent=ago.min(), tenure=ago.max() + 1, share=table["days"] / (ago.max() + 1))
    return table.assign(class_active=(table["absent"] < 7).groupby(course[table.index]).transform("mean"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("log", type=Path)
    parser.add_argument("--as-of", type=pd.Timestamp, required=True)
    parser.add_argument("--out", type=Path, required=True)
    arguments = parser.parse_args()
    learners, days = daily_table(read_events(arguments.log), arguments.as_of)
    course = learners["course_id"].factorize()[0]

    examples, labels = [], []
    for cut in range(7, days["ago"].max() + 1, 7):
        table = describe(days, cut, course).query("absent < 28")
        examples.append(table)
        labels.append(~table.index.isin(days["learner"][days["ago"].between(cut - 7, cut - 1)]))
    model = rivals.lightgbm().fit(pd.concat(examples), np.concatenate(labels))

    today = describe(days, 0, course)
    listed = learners.loc[today.index].assign(risk=model.predict_proba(today)[:, 1])
    listed["rank"] = listed.groupby("course_id")["risk"].rank(method="first", ascending=False)
    arguments.out.mkdir(parents=True, exist_ok=True)
    listed.to_csv(arguments.out / "at_risk.csv", index=False)


if __name__ == "__main__":
    main()
