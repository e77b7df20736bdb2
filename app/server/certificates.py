"""The certificate that `--phone` makes, and its issuer, which a phone can install."""

import hashlib
import ipaddress
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

import trustme
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from coach.storage import data_folder, write_whole, writing

_VALID = timedelta(days=365)  # Apple's devices refuse one that is valid for much longer
_RENEW = timedelta(days=300)  # heuristic
_MAX_NAME_CHARS = 64  # RFC 5280
_ONLY_SIGNS_CERTIFICATES = x509.KeyUsage(
    digital_signature=False,
    content_commitment=False,
    key_encipherment=False,
    data_encipherment=False,
    key_agreement=False,
    key_cert_sign=True,
    crl_sign=False,
    encipher_only=False,
    decipher_only=False,
)


def certificate(address: str) -> Path:
    """One private file: its key, itself and its issuer. It is kept, so a phone is asked once."""
    name = hashlib.sha256(address.encode()).hexdigest()[:16]
    path = data_folder() / "certificates" / f"{name}.pem"
    with writing(path):
        is_fresh = path.is_file() and time.time() - path.stat().st_mtime < _RENEW.total_seconds()
        if not (is_fresh and issuer_in(path)):
            path.unlink(missing_ok=True)  # or else a new key would get its permissions
            write_whole(path, _made(address), private=True)
    return path


def issuer_in(path: Path) -> x509.Certificate | None:
    try:
        _, issuer = x509.load_pem_x509_certificates(path.read_bytes())
    except ValueError:
        return None
    return issuer


def fingerprint(issuer: x509.Certificate) -> str:
    return issuer.fingerprint(hashes.SHA256()).hex(" ").upper()


def _made(address: str) -> bytes:
    """The issuer's key signs once and is thrown away, so trusting it trusts no other certificate.

    Even with that key, it could vouch only for web servers at these names, for a year.
    """
    names = list(dict.fromkeys([address, "localhost", "127.0.0.1"]))
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    first, last = now - timedelta(days=1), now + _VALID
    # An iPhone lists an issuer by its common name.
    title = f"Vocal Coach at {address}"[:_MAX_NAME_CHARS]
    subject = x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, title)])
    issuer = (
        x509.CertificateBuilder(
            subject, subject, key.public_key(), x509.random_serial_number(), first, last
        )
        .add_extension(x509.BasicConstraints(ca=True, path_length=0), critical=True)
        .add_extension(_ONLY_SIGNS_CERTIFICATES, critical=True)
        .add_extension(x509.NameConstraints(list(map(_only, names)), None), critical=True)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)
        .sign(key, hashes.SHA256())
        .public_bytes(Encoding.PEM)
    )
    secret = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    made = trustme.CA.from_pem(issuer, secret).issue_cert(
        *names,
        organization_name="Vocal Coach",
        organization_unit_name="App",
        not_before=first,
        not_after=last,
    )
    return made.private_key_and_cert_chain_pem.bytes() + issuer


def _only(name: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ipaddress.ip_network(name))
    except ValueError:
        return x509.DNSName(name.encode("idna").decode())
