"""The one exception that users are meant to see."""


class StopoutError(Exception):
    """The job cannot be done as asked. The message names the cause and, where there is one, the fix."""
