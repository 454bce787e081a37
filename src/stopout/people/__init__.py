"""Who is who, which course is which, and who is a learner on a given day.

A `census` counts a log's people and the signs about them. `matching` lines a `roster` up with it. A `register` holds
both, and gives the roll of any day, whose `roles` are judged from the signs up to that day.
"""
