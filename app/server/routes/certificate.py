"""Offers the issuer's certificate for installing. Its pages need no WebSocket."""

from html import escape

from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from app.server.routes.plain_page import plain_page

PATH = "/certificate"
_FILE = f"{PATH}/vocal-coach.cer"
_STEPS = """<p>If Vocal Coach opens and stays empty on an iPhone or iPad, install its certificate.
Other devices should not need it.</p>
<ol>
<li>In Safari, <a href="{file}">download the certificate</a>, and press Allow.</li>
<li>In Settings, open <b>Profile Downloaded</b>. Under <b>More Details</b>, compare its SHA-256
fingerprint with the one that Vocal Coach printed on the computer. If they differ, stop.</li>
<li>Press <b>Install</b>.</li>
<li>In Settings, open <b>General</b>, <b>About</b>, <b>Certificate Trust Settings</b>, and turn on
<b>{name}</b>.</li>
<li><a href="/">Open Vocal Coach</a> again.</li>
</ol>
<p>It vouches only for this app, until {until:%d %B %Y}, and for no other site. To remove it, open
<b>General</b>, <b>VPN &amp; Device Management</b>.</p>"""
_NONE = """<p>Vocal Coach did not make this site's certificate, so it has none to install. If the
app stays empty, ask the person who runs it for one that your device trusts.</p>"""


def certificate_routes(issuer: x509.Certificate | None) -> list[Route]:
    """They are given the public certificate alone, and never the file that holds a key."""
    if not issuer:
        return [Route(PATH, lambda _: HTMLResponse(plain_page(_NONE), 404))]
    steps = _STEPS.format(
        file=_FILE,
        name=escape(issuer.subject.rfc4514_string().removeprefix("CN=")),
        until=issuer.not_valid_after_utc,
    )
    public, headers = issuer.public_bytes(Encoding.DER), {"Cache-Control": "no-store"}
    return [
        Route(PATH, lambda _: HTMLResponse(plain_page(steps), headers=headers)),
        Route(_FILE, lambda _: Response(public, 200, headers, "application/x-x509-ca-cert")),
    ]
