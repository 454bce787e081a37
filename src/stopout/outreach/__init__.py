"""Next week's list: learn from the weeks whose outcome is known, then score and explain today's learners."""
