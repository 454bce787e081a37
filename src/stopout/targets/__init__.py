"""The questions that a model can be asked, and the past examples that it learns them from."""
