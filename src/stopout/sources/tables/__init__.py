"""The small tables that go with a log, and the headings that people give their columns."""
