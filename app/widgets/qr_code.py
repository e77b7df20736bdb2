"""An address, for a phone's camera."""

import segno


def qr_code(url: str) -> segno.QRCode:
    return segno.make_qr(url, error="l")
