"""Daily activity: what each learner did on each day, and on which days each course ran.

`history.open_history` reads a log and gives a `History`, which gives a `Snapshot` of any day. A snapshot holds the
`Activity` up to that day, its class-wide `Timeline`, its `Breaks` and its `Calendar`.
"""
