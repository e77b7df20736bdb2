"""`--phone`: who is the owner, where the secret goes, and the certificate."""

import os
import socket
import ssl
import sys
from contextlib import suppress
from types import SimpleNamespace
from unittest.mock import MagicMock, Mock

import httpx2
import pytest
import trustme
from cryptography import x509
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.serialization import Encoding
from starlette.applications import Starlette
from typer.testing import CliRunner

from app.cli import cli
from app.server import phone
from app.server import start as server
from app.server.certificates import certificate, issuer_in
from app.server.routes import phone as phone_route
from app.state.phone_owner import COOKIE, PhoneOwner
from app.state.policy import Policy
from app.state.server_run import server_run
from coach import CoachError
from tests.support import awaited

DESK, PHONE = "192.0.2.10", "192.0.2.77"  # only ever text: nothing here opens a socket
URL = f"https://{DESK}:8501"


@pytest.fixture
def pairing(monkeypatch):
    monkeypatch.setattr(server_run().policy, "pairing", PhoneOwner(DESK, URL))
    return server_run().policy.pairing


def code_of(pairing):
    return pairing.link.partition("#")[2]


def post(code, **headers):
    async def ask():
        transport = httpx2.ASGITransport(Starlette(routes=[phone_route.PHONE_ROUTE]))
        async with httpx2.AsyncClient(transport=transport, trust_env=False) as client:
            return await client.post(f"{URL}/phone", headers={"X-Pairing-Code": code} | headers)

    return awaited(ask())


def test_a_code_works_once_and_its_cookie_is_hidden_from_scripts(pairing):
    code = code_of(pairing)
    assert [post(each).status_code for each in ("", code[:-1], b"\xff")] == [403] * 3
    assert post(code, Via="1.1 proxy").status_code == 403
    assert post(code, Origin="https://other.example").status_code == 403
    cookie = post(code).headers["set-cookie"]
    assert {"HttpOnly", "Secure", "SameSite=strict"} <= set(cookie.split("; "))
    assert code not in cookie + repr(server_run().policy)
    assert post(code).status_code == 403
    assert post(code, Cookie=cookie.split(";")[0]).status_code == 204
    assert post(code_of(pairing)).status_code == 204


@pytest.mark.parametrize(
    ("headers", "peer", "with_cookie", "without"),
    [
        ({"Host": f"{DESK}:8501", "Origin": URL}, PHONE, False, True),
        ({"Host": "localhost:8501"}, None, False, False),
        ({"Host": "localhost:8501"}, PHONE, False, True),
        ({"Host": DESK, "Origin": "https://other.example"}, PHONE, True, True),
        ({"Host": DESK, "X-Forwarded-For": PHONE}, None, True, True),
        ({"Host": "localhost", "Via": "1.1 proxy"}, None, True, True),
    ],
)
def test_only_this_machine_and_the_paired_phone_are_the_owner(
    pairing, headers, peer, with_cookie, without
):
    cookies = {COOKIE: pairing.redeem(code_of(pairing).encode())}
    assert server_run().policy.is_visitor(headers, peer, cookies) == with_cookie
    assert server_run().policy.is_visitor(headers, peer, {COOKIE: "é"}) == without
    assert Policy(shared=True, pairing=pairing).is_visitor(headers, peer, cookies)


@pytest.mark.parametrize("flags", [[], ["--shared"], ["--booth"]])
@pytest.mark.usefixtures("fresh_run")
def test_the_flag_serves_https_and_pairs_unless_all_are_visitors(monkeypatch, tmp_path, flags):
    monkeypatch.setenv("VOCAL_COACH_HOME", str(tmp_path))
    for name in ("st", "gc", "os", "threading", "Work", "_free_port", "MultiPartParser"):
        monkeypatch.setattr(server, name, Mock())
    monkeypatch.setattr(phone, "network_addresses", lambda: [DESK])
    monkeypatch.setattr("app.server.hand_in_port.on_wifi", hand_ins := MagicMock())
    CliRunner().invoke(cli, ["--phone", *flags], catch_exceptions=False)
    assert hand_ins.called == (not flags)
    policy = server_run().policy
    settings = server.st.App().run.call_args.kwargs["config"]
    assert settings["server.address"] == "0.0.0.0"
    assert settings["server.sslCertFile"] == str(certificate(DESK))
    assert (policy.pairing is None) == policy.shared == bool(flags)
    assert (policy.answers_to(f"{DESK}:8501"), policy.answers_to(PHONE)) == (True, bool(flags))


def test_the_certificate_is_private_and_kept_until_it_is_old(monkeypatch, tmp_path):
    monkeypatch.setenv("VOCAL_COACH_HOME", str(tmp_path))
    first = (path := certificate(DESK)).read_bytes()
    ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(path)
    extensions = x509.load_pem_x509_certificate(first).extensions
    names = extensions.get_extension_for_class(x509.SubjectAlternativeName).value
    assert DESK in map(str, names.get_values_for_type(x509.IPAddress))
    assert os.name == "nt" or path.stat().st_mode & 0o077 == 0
    assert certificate(DESK).read_bytes() == first != certificate(PHONE).read_bytes()
    os.utime(path, (0, 0))
    assert certificate(DESK).read_bytes() != first


def shake_hands(served, issuer, name):
    """As a device that has installed the issuer. Both ends are in memory."""
    there, back = ssl.MemoryBIO(), ssl.MemoryBIO()
    own = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    own.load_cert_chain(served)
    trusting = ssl.create_default_context(cadata=issuer.public_bytes(Encoding.DER))
    trusting.verify_flags |= ssl.VERIFY_X509_STRICT
    ends = trusting.wrap_bio(back, there, server_hostname=name), own.wrap_bio(there, back, True)
    for end in ends * 3:
        with suppress(ssl.SSLWantReadError):
            end.do_handshake()
    return ends[0].getpeercert()


@pytest.mark.parametrize("address", [DESK, "2001:db8::1", "desk.local"])
def test_an_installed_issuer_vouches_for_this_app_and_could_for_no_other_site(
    address, home, monkeypatch
):
    monkeypatch.setattr(trustme.CA, "from_pem", signing := Mock(wraps=trustme.CA.from_pem))
    issuer = issuer_in(path := certificate(address))
    assert shake_hands(path, issuer, address) and shake_hands(path, issuer, "localhost")
    public, key = signing.call_args.args
    assert list(path.parent.iterdir()) == [path] and path.read_bytes().count(b"PRIVATE KEY") == 2
    with pytest.raises(ssl.SSLError, match="mismatch"):  # the key that is kept is not the issuer's
        (other := home / "other.pem").write_bytes(public + path.read_bytes())
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(other)
    for name in ("bank.example", PHONE):
        made = trustme.CA.from_pem(public, key).issue_cert(name)
        made.private_key_and_cert_chain_pem.write_to_path(other)
        with pytest.raises(ssl.SSLCertVerificationError, match="subtree"):
            shake_hands(other, issuer, name)


def test_a_certificate_that_was_kept_without_its_issuer_is_made_again(home):
    certificate(DESK).write_bytes(
        trustme.CA().issue_cert(DESK).private_key_and_cert_chain_pem.bytes()
    )
    path = certificate(DESK)
    assert shake_hands(path, issuer_in(path), DESK)


@pytest.mark.parametrize("is_terminal", [True, False])
def test_the_code_is_drawn_on_a_terminal_and_never_in_a_log(
    pairing, monkeypatch, capsys, home, is_terminal
):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: is_terminal)
    monkeypatch.setattr(phone, "qr_code", drawn := Mock(wraps=phone.qr_code))
    phone.invite(URL, pairing, [], issuer := issuer_in(certificate(DESK)))
    said = capsys.readouterr().err
    assert issuer.fingerprint(SHA256()).hex() in said.lower().replace(" ", "")
    assert URL in said and code_of(pairing) not in said
    assert [call.args for call in drawn.call_args_list] == [(pairing.link,)] * is_terminal


def test_the_wifi_comes_before_a_container_or_a_tunnel(monkeypatch):
    def machine(**cards):
        own = {n: [SimpleNamespace(family=socket.AF_INET, address=a)] for n, a in cards.items()}
        monkeypatch.setattr(phone.psutil, "net_if_addrs", lambda: own)

    monkeypatch.setattr(phone.psutil, "net_if_stats", lambda: {"eth0": SimpleNamespace(isup=False)})
    machine(lo="127.0.0.1", docker0="172.17.0.1", wlan0="10.0.0.5", eth0="192.168.1.2")
    assert phone.network_addresses() == ["10.0.0.5", "172.17.0.1"]
    machine(lo="127.0.0.1")
    with pytest.raises(CoachError, match="on no network"):
        phone.network_addresses()
