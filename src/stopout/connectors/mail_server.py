"""Handing messages to the school's mail server, over verified TLS unless it is on this machine."""

import smtplib
import ssl
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from urllib.parse import urlsplit

from stopout.connectors.connector import Site
from stopout.core.errors import StopoutError

PORTS = {"smtp": 587, "smtps": 465}
"""The usual port for handing in mail, by the scheme of the address."""
SILENCE_SECONDS = 60
ACCEPTED, FORWARDED = 250, 251
"""The answers by which a server agrees."""


@contextmanager
def mail_session(site: Site) -> Iterator[smtplib.SMTP]:
    """A session that is signed in. What `smtplib` raises inside becomes a message with no secret."""
    parts = urlsplit(site.url)
    host, port, tls_at_once = parts.hostname or "", parts.port or PORTS[parts.scheme], parts.scheme == "smtps"
    try:
        context = ssl.create_default_context(cafile=site.ca_file)
    except OSError:
        raise StopoutError(f"`ca_file` {site.ca_file} cannot be read as a certificate in PEM form.") from None
    try:
        if tls_at_once:
            server: smtplib.SMTP = smtplib.SMTP_SSL(host, port, timeout=SILENCE_SECONDS, context=context)
        else:
            server = smtplib.SMTP(host, port, timeout=SILENCE_SECONDS)
        with closing(server):
            server.ehlo_or_helo_if_needed()
            if not tls_at_once:
                _start_tls(server, site, context)
            if site.user:
                server.login(site.user, site.password or "")
            yield server
            with suppress(OSError):  # all is handed over by now
                server.quit()
    except OSError as error:
        raise StopoutError(f"The mail server {site.url} {_what_happened(error)}") from None


def start_message(server: smtplib.SMTP, sender: str) -> None:
    """Begin a message, and drop any that was begun before."""
    server.rset()
    code, words = server.mail(sender)
    if code != ACCEPTED:
        raise smtplib.SMTPSenderRefused(code, words, sender)


def _start_tls(server: smtplib.SMTP, site: Site, context: ssl.SSLContext) -> None:
    if server.has_extn("starttls") and not site.unencrypted:
        server.starttls(context=context)
        server.ehlo_or_helo_if_needed()
    elif site.needs_tls:
        raise StopoutError(
            f"The mail server {site.url} offers no encryption, so others could read the sign-in and the messages. "
            "Use its port for STARTTLS or smtps://, or pass `unencrypted` if the network is your own."
        )


def _what_happened(error: OSError) -> str:
    """Of a server's answer only the number is shown, since its words may repeat what it was sent."""
    if isinstance(error, ssl.SSLCertVerificationError):
        return "has no certificate that can be trusted. If your school signed it itself, pass `ca_file`."
    if isinstance(error, ssl.SSLError):
        return "did not take up TLS. Port 465 usually goes with smtps://, and 587 and 25 with smtp://."
    if isinstance(error, smtplib.SMTPAuthenticationError):
        return "refused the `user` or the password. Give them again with stopout mail."
    if isinstance(error, smtplib.SMTPSenderRefused):
        return f"refused mail from {error.sender} (SMTP {error.smtp_code}). It may need a `user`, or another `sender`."
    if isinstance(error, smtplib.SMTPResponseException):
        return f"answered with SMTP {error.smtp_code}. Try again later."
    if isinstance(error, smtplib.SMTPNotSupportedError) or type(error) is smtplib.SMTPException:
        return "offers no sign-in by password. Leave out `user`, or use its port for handing in mail."
    return "cannot be reached, or broke off its answer. Check the address, the port and the network."
