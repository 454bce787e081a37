"""The kinds of behaviour that every platform's events are mapped to."""

KINDS = ("video", "problem", "discussion", "wiki", "access", "navigate", "page_close", "other")
