"""Takes mail over SMTP, and hands each one to the service as a request on the route `SMTP`."""

import asyncio
import logging
import ssl
from email import message_from_bytes, policy

from aiosmtpd.smtp import SMTP, AuthResult, Envelope, Session

from resume_conformance.harness.mock.operations import kind_of
from resume_conformance.harness.mock.request import MAX_BODY_BYTES, Request
from resume_conformance.harness.mock.routes import MAIL
from resume_conformance.harness.mock.service import Service

# It would log each client that is killed, and each login.
logging.getLogger("mail.log").disabled = True


def mail_protocol(service: Service, starttls: ssl.SSLContext | None) -> SMTP:
    """Any login is accepted."""
    return SMTP(
        _Handler(service),
        hostname="localhost",
        data_size_limit=MAX_BODY_BYTES,
        enable_SMTPUTF8=True,
        tls_context=starttls,
        auth_require_tls=False,
        authenticator=lambda *_: AuthResult(success=True),
    )


class _Handler:
    def __init__(self, service: Service) -> None:
        self._service = service

    async def handle_RCPT(
        self, server: SMTP, session: Session, envelope: Envelope, address: str, options: list[str]
    ) -> str:
        envelope.rcpt_tos.append(address)
        self._service.mail_clients += filter(None, [server.transport])
        return "250 OK"

    async def handle_DATA(self, server: SMTP, session: Session, envelope: Envelope) -> str:
        mail = message_from_bytes(envelope.original_content or b"", policy=policy.default)
        parts = (part.get_payload(decode=True) for part in mail.walk() if not part.is_multipart())
        text = b"".join(part for part in parts if isinstance(part, bytes)).decode(errors="replace")
        fields = {
            "from": str(envelope.mail_from),
            "to": ",".join(envelope.rcpt_tos),
            "subject": str(mail.get("Subject", "")),
            "text": text,
        }
        number, route = self._service.config.route_for(MAIL, "", "", " ".join(fields.values()))
        kind = kind_of(MAIL, "", route, "", {}, False)
        request = Request(MAIL, MAIL, MAIL, kind, route, number, "", fields, server.transport)
        # aiosmtpd cancels this method when its client dies, and the mail must still be dealt with.
        decision = await asyncio.shield(self._service.process(request))
        if decision == "drop" and server.transport:
            server.transport.close()
        return "250 OK" if decision == "proceed" else "451 A planned fault"
