"""One Python function for each command. The command line is a thin shell over these."""
