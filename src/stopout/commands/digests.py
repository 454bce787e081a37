"""Sending each tutor their weekly digest, once."""

import smtplib
from contextlib import suppress
from datetime import date
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import formatdate, make_msgid
from urllib.parse import urlencode

from filelock import FileLock

from stopout.commands.mail import mail_site
from stopout.connectors.mail_server import ACCEPTED, FORWARDED, mail_session, start_message
from stopout.core.errors import StopoutError
from stopout.core.words import counted, some
from stopout.report.digest import list_digest, stale_digest
from stopout.store.credentials import secrets_of
from stopout.store.digests import addresses_of, owed_digests, put_forward
from stopout.store.home import Home
from stopout.store.models import Account, Digest, IssuedList, MailSettings, Tutor
from stopout.store.reading import latest_list
from stopout.store.totals import titles_in, totals

SEVEN_BIT = SMTP.clone(cte_type="7bit")
"""Messages in the form that every server takes."""


def send_digests(home: Home, stale: list[str]) -> list[str]:
    """Send what is owed of the latest list's digests, and give notes on that. Call it outside any transaction.

    If anything is `stale`, they say only that. Its sentences are for administrators, and are not passed on.
    """
    settings, issued = MailSettings.objects.first(), latest_list()
    if settings is None or issued is None:
        return []
    if not Tutor.objects.exists():
        return ["Sent no digests, since nobody has a tutor. Add a `roster` with the columns tutor and tutor_email."]
    with FileLock(home.path / "mail.lock"):
        owed = owed_digests(issued, date.today(), stale=bool(stale))
        addresses = addresses_of([digest.tutor for digest in owed], issued) if owed else {}
        sendable = [digest for digest in owed if addresses[digest.tutor]]
        if sendable:
            _send(home, settings, issued, sendable, addresses)
    return _notes(addresses, bool(stale))


def _send(
    home: Home, settings: MailSettings, issued: IssuedList, digests: list[Digest], addresses: dict[Tutor, list[str]]
) -> None:
    refused, sent = [], 0
    try:
        with mail_session(mail_site(settings, secrets_of(home, settings.url).get("password"))) as server:
            for digest in digests:
                to = addresses[digest.tutor]
                content = _message(settings, issued, digest, to).as_bytes()
                start_message(server, settings.sender)
                taken = [address for address in to if server.rcpt(address)[0] in (ACCEPTED, FORWARDED)]
                if taken and _hand_over(server, digest, content):
                    sent += 1
                else:
                    refused.append(f"{digest.tutor.name} ({', '.join(to)})")
        if refused:
            raise StopoutError(
                f"The mail server refused the digest for {some(refused)}. Check the address, and that the server "
                "lets this `user` send there."
            )
    except StopoutError as error:
        raise StopoutError(
            f"{error} Sent {sent:,} of {counted(len(digests), 'digest')}: the next run sends what is owed."
        ) from None


def _hand_over(server: smtplib.SMTP, digest: Digest, content: bytes) -> bool:
    """Send a message, and say whether the server took it.

    It is recorded first, and struck out only on a refusal. A server that falls silent may have taken it, and so may
    one that we did not live to hear.
    """
    digest.save()
    try:
        with suppress(smtplib.SMTPDataError):
            if server.data(content)[0] == ACCEPTED:
                return True
    except OSError:
        raise StopoutError(
            f"The mail server broke off while it took the digest for {digest.tutor.name}. That one may have arrived, "
            "so it is not sent again."
        ) from None
    digest.delete()
    return False


def _message(settings: MailSettings, issued: IssuedList, digest: Digest, to: list[str]) -> EmailMessage:
    tutor = digest.tutor
    # A tutor's own sign-in reaches only their learners. A coordinator who is also a tutor needs the filter.
    own = "" if _has_sign_in(tutor) else f"#{urlencode({'tutor': tutor.name})}"
    link = f"{settings.app_url}/lists/{issued.pk}/{own}"
    if digest.stale:
        subject, body = stale_digest(tutor.name, issued.as_of, link)
    else:
        chosen = put_forward(issued, tutor)
        titles = titles_in(totals(issued, tutor)) if settings.name_learners else {}
        names = [
            f"{entry.learner.name or entry.learner.learner_id} ({titles[entry.learner.course_id]}){', new' * is_new}"
            for entry, is_new in (chosen if settings.name_learners else ())
        ]
        new = sum(is_new for _, is_new in chosen)
        subject, body = list_digest(tutor.name, issued.as_of, link, len(chosen), new, names)
    message = EmailMessage(SEVEN_BIT)
    message["From"], message["To"], message["Subject"] = settings.sender, ", ".join(to), subject
    message["Date"] = formatdate(localtime=True)
    message["Message-ID"] = make_msgid(domain=settings.sender.rpartition("@")[2])
    message["Auto-Submitted"] = "auto-generated"  # so that no out-of-office reply comes back
    message.set_content(body)
    return message


def _has_sign_in(tutor: Tutor) -> bool:
    return Account.objects.filter(tutor=tutor).exists()


def _notes(addresses: dict[Tutor, list[str]], stale: bool) -> list[str]:
    told = [tutor for tutor, to in addresses.items() if to]
    lacking = [tutor.name for tutor, to in addresses.items() if not to]
    locked_out = [tutor.name for tutor in told if not _has_sign_in(tutor)]
    notes = [f"Sent {counted(len(told), 'digest')}{', saying that the list is stale' * stale}."] * bool(told)
    if lacking:
        notes.append(
            f"No digest went to {counted(len(lacking), 'tutor')} with no address, several addresses or a revoked "
            f"sign-in: {some(lacking)}. Give one in the roster's column tutor_email, or on the app's page Team."
        )
    if locked_out:
        notes.append(
            f"The digest's link needs a sign-in, and there is none for {counted(len(locked_out), 'tutor')}: "
            f"{some(locked_out)}. Make theirs on the app's page Team."
        )
    return notes
