"""An assignment's hand-in links: the shared code, each student's own, closing and replacing."""

import codecs
from collections.abc import Callable
from functools import partial
from html import escape

import streamlit as st

from app.pages.classroom.shared import Lesson
from app.state.server_run import server_run
from app.widgets import common
from app.widgets.messages import reporting
from app.widgets.qr_code import qr_code
from coach.notation import counted
from coach.practice.journal.class_lists import ClassList, Student
from coach.textfiles import to_csv

_NOT_SERVED = (
    "Students' phones cannot reach Vocal Coach. For this room's Wi-Fi, start it again with "
    "`vocal-coach --phone`. For homework, see “Handing in from home” in the manual's Serving page."
)
_SLIP = """<style>div { display: inline-block; width: 5cm; padding: 0.3cm; border: 1px dashed gray;
font: 11pt system-ui; text-align: center; vertical-align: top; break-inside: avoid }</style>"""


def show(lesson: Lesson, listed: ClassList) -> None:
    def changing(change: Callable[[ClassList], None]) -> Callable[[], None]:
        return reporting()(partial(lesson.book.change_list, change))

    if not server_run().hand_ins.url:
        st.info(_NOT_SERVED)
        return
    if not listed.code:
        st.caption(
            "A student hears the song, sings it and hands it in, with no app or account, and opens "
            "your review there once you release it."
        )
        st.button("Open for hand-ins", on_click=changing(ClassList.open), type="primary")
        return
    came = _senders(lesson)
    with st.container(horizontal=True, vertical_alignment="center"):
        if listed.is_open:
            server_run().hand_ins.reading(lesson.book)  # so that the first student need not wait
            so_far = f"Takes so far from {counted(len({*came.values()}), 'student')}."
            st.text(f"Open. {so_far if came else 'Nothing has come yet.'}")
            st.button("Close the links", on_click=changing(ClassList.close))
        else:
            st.text("Closed to new takes. Students can still open the reviews that you release.")
            st.button("Open again", on_click=changing(ClassList.open))
    with st.container():
        if listed.is_open:
            st.caption(
                "The shared code. Each student types their name, and sees only what they send."
            )
            _code(listed.code, scale=9)
    about = "The old code stops working. Whoever handed in by it can still open their own review."
    _replacing("Replace the code", listed.code, about, changing(lambda own: own.replace_code(came)))
    if not listed.students:
        return
    with st.expander("A link for each student"):
        st.caption("Each opens that student's released reviews, so give it to them alone.")
        link = server_run().hand_ins.link
        table = [(each.name, each.email, link(each.secret)) for each in listed.students]
        sheet = codecs.BOM_UTF8 + to_csv([("student", "email", "link"), *table])
        title = lesson.book.assignment.name
        slips = partial(_slips, title, table)
        with st.container(horizontal=True):
            common.download("Download the links", sheet, title, "links.csv")
            common.download("Download codes to print", slips, title, "codes.html")
        students: dict[str, Student] = {each.name: each for each in listed.students}
        # None at first, since the screen may be the room's.
        if chosen := st.selectbox(
            "Show the link of", list(students), None, placeholder="A student"
        ):
            _code((student := students[chosen]).secret, scale=5)
            theirs = [sender for sender, name in came.items() if name == chosen]
            replace = changing(lambda own: own.replace_links([student.id], theirs))
            about = "It stops working, and so does any phone that handed in under this name."
            _replacing("Replace this link", student.secret, about, replace)
        ids, key = [e.id for e in listed.students], "".join(e.secret for e in listed.students)
        replace = changing(lambda own: own.replace_links(ids, came))
        about = "They all stop working, and so do the phones that handed in by the shared code."
        _replacing("Replace every student's link", key, about, replace)


def _senders(lesson: Lesson) -> dict[str, str]:
    """Each one's student."""
    came = {each.sender or each.id: each.student for each in lesson.batch.files()}
    return came | {each.sheet.sender or each.take: each.student for each in lesson.book.filed()}


def _code(secret: str, scale: int) -> None:
    link = server_run().hand_ins.link(secret)
    # Inline, since a picture's own address would be open to visitors.
    st.image(qr_code(link).png_data_uri(scale=scale))
    st.code(link, None, wrap_lines=True)


def _slips(title: str, links: list[tuple[str, str, str]]) -> str:
    """A page to cut up. An address tells two of one name apart."""
    slips = "".join(
        f"<div><b>{escape(name)}</b><br><small>{escape(email)}</small><br>"
        f"{qr_code(url).svg_inline(scale=4)}<br>{escape(title)}<br>This code is yours alone.</div>"
        for name, email, url in links
    )
    return f'<!doctype html><meta charset="utf-8"><title>{escape(title)}</title>{_SLIP}{slips}'


def _replacing(label: str, secret: str, about: str, replace: Callable[[], None]) -> None:
    """The key changes with the secret, so a second click finds nothing."""
    key = f"{label} {hash(secret):x}"
    with st.popover(label, key=key):
        st.text(about)
        st.button("Yes, replace", f"confirm {key}", on_click=replace)
