"""Pages that work offline, each made in three steps: summarise, plot, render."""
