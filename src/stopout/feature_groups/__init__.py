"""Features and labels: the paper's weekly counts, and each learner's history, progress and class."""
