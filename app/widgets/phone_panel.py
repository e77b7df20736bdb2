"""With `--phone`, the QR code that makes a phone the owner's."""

import streamlit as st

from app.state.server_run import server_run
from app.state.visit import is_visitor
from app.widgets.qr_code import qr_code


def show() -> None:
    pairing = server_run().policy.pairing
    if not pairing or is_visitor() or pairing.knows(st.context.cookies):
        return
    # It is made only when opened, and so is the newest, and never on a projector by chance.
    with (popover := st.popover("Sing from my phone", key="phone_panel", on_change="rerun")):
        if popover.open:
            # Inline, since a picture's own address would be open to visitors.
            st.image(qr_code(pairing.link).png_data_uri(scale=6))
            st.text(
                "Scan it on the same Wi-Fi, and accept the warning about the certificate. It works "
                "once, and gives that phone your journal and keys until the app stops. If the "
                "phone's page stays empty, it will say how to install the certificate."
            )
