"""Reading dates and times, however they are spelled."""
