"""How far to trust the lists: replay a log week by week, and score what was said against what happened."""
