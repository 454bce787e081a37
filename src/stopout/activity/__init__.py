"""Daily activity: what each learner did on each day, and on which days each course ran."""
