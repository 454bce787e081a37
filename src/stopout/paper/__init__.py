"""The experiments of section 3 of Chen et al. (2019). Nothing in the main job imports this package.

`cells` cuts a log into one problem for each course and week, `algorithms` declares who competes, `protocol` tunes and
scores one of them on one cell, and `running` does that for all. `summary` and `claims` read the results, and `plots`
and `report` show them.
"""
