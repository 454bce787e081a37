"""The one exception that users are meant to see."""


class StopoutError(Exception):
    """The job cannot be done as asked. The message names the cause and, where there is one, the fix.

    Messages and notes name an option by its Python keyword in backticks. The command line shows that as its flag.
    """
