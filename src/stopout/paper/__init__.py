"""The experiments of section 3 of Chen et al. (2019). `predict` never imports this package.

`cells` cuts a log into one problem for each course and week. `protocol` tunes and scores one of the `algorithms` on one
cell, and `running` does that for all. `results` and `claims` read the scores, and `plots` and `report` show them.
"""
