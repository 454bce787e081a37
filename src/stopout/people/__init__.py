"""Who is who, which course is which, and who is a learner on a given day."""
