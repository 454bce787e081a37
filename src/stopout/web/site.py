"""What one running server holds in memory."""

import secrets
from dataclasses import dataclass, field
from typing import Any, ClassVar

from stopout.store.home import Home
from stopout.web.address import Address
from stopout.web.jobs import Jobs
from stopout.web.uploads import Uploads


@dataclass
class Site:
    """A home as it is being served."""

    KEY: ClassVar[str] = "stopout.site"
    """Where each request's WSGI environment holds it."""

    home: Home
    address: Address
    uploads: Uploads
    notice: str | None = None
    """A sentence for the top of every page."""
    jobs: Jobs = field(default_factory=Jobs)
    token: str | None = field(default_factory=lambda: secrets.token_urlsafe(32))
    """The secret of the printed sign-in link, until that is used up."""
    made_pages: dict[str, tuple[object, str]] = field(default_factory=dict)
    """The backtest and the effect, each with the state of the home that it shows. They are kept on no disk."""
    tried_connection: dict[str, Any] = field(default_factory=dict)
    """The last answers on the page Connect, without the secrets, until they have worked."""
    pull_notes: list[str] = field(default_factory=list)
    """What the last pull from that page had to say."""
