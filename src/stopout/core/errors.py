"""The one exception that users are meant to see."""

from stopout.core.words import OPTION


class StopoutError(Exception):
    """The job cannot be done as asked. The message names the cause and, where there is one, the fix.

    Messages and notes name an option by its Python keyword in backticks. The command line shows that as its flag,
    and the app as a field of a form.
    """

    @property
    def options(self) -> list[str]:
        """The options that the message names, which are those that may settle it.

        >>> StopoutError("Pass `date_order` dmy or `date_order` mdy, and `year`.").options
        ['date_order', 'year']
        """
        return list(dict.fromkeys(option[1] for option in OPTION.finditer(str(self))))


class StaleError(StopoutError):
    """A platform's latest data could not be pulled. The home keeps what it had, and its last list stays."""
