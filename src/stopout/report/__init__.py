"""Pages that work offline, each made in three steps: summarise, plot, render.

`reports.plan_reports` gives the reports of a run, `backtest.write_backtest_report` writes a backtest's page, and
`page.write_page` is the shell of both. Pages show what `evaluation` has worked out, and test nothing themselves.
"""
