"""Students from names that were pasted, or from a platform's spreadsheet as it is saved."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from coach.errors import CoachError
from coach.practice.classroom.names import MAX_NAME_CHARS, name_keys
from coach.textfiles import decode_text

MAX_STUDENTS = 500  # as many as the takes of one download
MAX_LIST_MB = 5  # heuristic: a year's marks for so many
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # how XLSX and ODS begin, and XLS
_TITLE_ROWS = 20  # heuristic: how far down the headings may stand
_EMAIL = re.compile(r"<?([\w.+'-]{1,64}@[\w-]+(?:\.[\w-]+)+)>?")
_BULLET = re.compile(r"^(?:[-*•'\s]|[0-9]+[.)]?\s)+")
_CODE = re.compile(r"[A-Za-z]*[0-9]\w*")  # a form such as 7B, or a student's number
_TEST_LOGIN = re.compile(r"[0-9a-f]{40}")  # of Canvas's test student, in any language
_PARTICIPANT = re.compile(r"\D{5,}([0-9]+)")  # Moodle's "Participant 48151", in any language


def _headings(text: str) -> set[str]:
    return {"".join(name_keys(each)) for each in text.split(",")}


_FIRST = _headings(
    "first name, first, given name, given names, forename, Vorname, prénom, nombre, voornaam, "
    "nome, student first name"
)
_LAST = _headings(
    "last name, last, surname, family name, Nachname, Familienname, nom de famille, apellido, "
    "apellidos, apellido(s), achternaam, cognome, sobrenome, student last name"
)
_WHOLE = _headings(
    "full name, student name, display name, first name / last name, first name / surname, "
    "Vollständiger Name, nom complet, nombre completo, volledige naam, nome completo, "
    "student full name, last first, last name first name, surname first name, Name Vorname, "
    "nom prénom"
)
_NAME = _headings("name, names, nom, naam")
_STUDENT = _headings(
    "student, students, pupil, singer, learner, Schüler, Schüler/in, élève, étudiant, estudiante, "
    "alumno, Studierende"
)
_IDENTIFIER = _headings("identifier, ID, identifiant, identificador, identificatie")
_ROLE = _headings("role, roles")
_STAFF = re.compile(r"teacher|owner|instructor|manager|observer|designer|\bTA\b", re.I)
_NOBODY = _headings(
    "points possible, Student Test, test student, class average, overall average, average, total, "
    "date, points"
)

Table = list[list[str]]


class Person(NamedTuple):
    name: str
    email: str = ""
    sender: str = ""


def read_list(data: bytes, name: str) -> list[Person]:
    if len(data) > MAX_LIST_MB * 2**20:
        raise CoachError(f"{name} is over the limit of {MAX_LIST_MB} MB for a class list.")
    if data.startswith(_WORKBOOKS):
        return _people(_sheets(data, name), name)
    return pasted(decode_text(data), name)


def pasted(text: str, name: str = "That") -> list[Person]:
    if "\0" in text or text.startswith("%PDF"):
        raise CoachError(f"{name} is not a class list. Give names, or a CSV, XLSX or ODS file.")
    text = re.sub(r"^sep=.\n", "", text.strip("\r\n "))
    names = text.split(";" if ";" in text else ",")
    if "\n" not in text and (";" in text or len(names) > 2 or all(" " in e.strip() for e in names)):
        text = "\n".join(names)  # as in an email's heading, and not one "Last, First"
    marks = sorted("\t;,", key=lambda mark: -sum(mark in line for line in text.split("\n")))
    try:
        tables = [list(csv.reader(io.StringIO(text, newline=""), delimiter=e)) for e in marks]
    except csv.Error:
        raise CoachError(f"{name} is not a class list: a line of it is too long.") from None
    return _people(tables, name, is_sorted=marks[0] == "," and ", " in text)


def _sheets(data: bytes, name: str) -> list[Table]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [book.get_sheet_by_name(each).to_python() for each in book.sheet_names]
    except CalamineError:
        raise CoachError(f"{name} cannot be read as a spreadsheet. Save it as CSV.") from None
    return [[[str(cell).removesuffix(".0") for cell in row] for row in each] for each in sheets]


def _people(tables: Sequence[Table], name: str, *, is_sorted: bool = False) -> list[Person]:
    """From the first table with headings. `is_sorted` says that bare names are "Last, First"."""
    tidy = [[[" ".join(cell.split()) for cell in row] for row in each] for each in tables]
    headed = next(filter(None, (list(_headed(each, name, is_sorted)) for each in tidy)), None)
    found = headed or list(_bare(next(filter(None, tidy), []), name, is_sorted))
    people: dict[object, Person] = {}
    for number, each in enumerate(found):
        own = _BULLET.sub("", each.name).strip()
        last, comma, first = own.partition(",")
        own = f"{first.strip()} {last.strip()}".strip() if comma else own
        if any(map(str.isalpha, own)) and "".join(name_keys(own)) not in _NOBODY:
            if len(own) > MAX_NAME_CHARS:
                raise CoachError(f"“{own[:MAX_NAME_CHARS]}…” is too long to be a student's name.")
            # Teams has a row for each of a student's assignments. Twins may share an address.
            key = (own, each.sender, each.email) if each.sender or each.email else number
            people.setdefault(key, each._replace(name=own))
    if not people:
        raise CoachError(f"{name} holds no names.")
    check_size(len(people))
    return list(people.values())


def check_size(n_students: int) -> None:
    if n_students > MAX_STUDENTS:
        raise CoachError(f"That is more than the limit of {MAX_STUDENTS} students on a list.")


def _headed(table: Table, name: str, is_sorted: bool) -> Iterator[Person]:
    rows = list(filter(any, table))
    for at, row in enumerate(rows[:_TITLE_ROWS]):
        below = rows[at + 1 :]
        # "Students", alone in its row, may be the title over the headings.
        is_title = sum(map(bool, row)) == 1 and any(_name_columns(_keys(e)) for e in below[:1])
        if _name_columns(_keys(row)) and not is_title:
            # Under a single heading, a comma is part of a name.
            is_ragged = len(row) == 1 and any(len(each) > 1 for each in below)
            yield from _bare(below, name, is_sorted) if is_ragged else _under(row, below)
            return


def _keys(row: Sequence[str]) -> list[str]:
    return ["".join(name_keys(cell)) for cell in row]


def _column(keys: list[str], headings: set[str]) -> list[int]:
    return [at for at, key in enumerate(keys) if key in headings][:1]


def _name_columns(keys: list[str]) -> list[int]:
    first, last, name = (_column(keys, each) for each in (_FIRST, _LAST, _NAME))
    if first and last:
        return first + last
    if whole := _column(keys, _WHOLE):
        return whole
    return first + name + last or _column(keys, _STUDENT)


def _under(headings: list[str], rows: Table) -> Iterator[Person]:
    columns = _name_columns(keys := _keys(headings))
    is_canvas = "id" in keys and ("section" in keys or "sis" in name_keys(" ".join(headings)))
    ids, roles = _column(keys, _IDENTIFIER), _column(keys, _ROLE)
    found = []
    for row in rows:
        cells = row + [""] * len(keys)
        key, sender = "".join(cells[at] for at in ids), ""
        if is_canvas and key.isdecimal():
            sender = f"canvas {key}"
        elif ids == [0] and (participant := _PARTICIPANT.fullmatch(key)):
            sender = f"moodle {participant[1]}"
        is_heading = _name_columns(_keys(row)) == columns
        is_test = is_canvas and any(map(_TEST_LOGIN.fullmatch, row))
        if not (is_heading or is_test or any(_STAFF.search(cells[at]) for at in roles)):
            names = [cells[at] for at in columns if cells[at]]
            found.append((Person(" ".join(names), _email(row), sender), len(names)))
    # Rows of points, dates and averages stand among the students, in the teacher's language.
    has_ids = is_canvas and any(each.sender for each, _ in found)
    has_emails = 2 * sum(bool(each.email) for each, _ in found) >= len(found)
    for each, n_names in found:
        if each.sender or not (
            has_ids or (has_emails and not each.email and n_names < len(columns))
        ):
            yield each


def _email(row: Sequence[str]) -> str:
    found = _EMAIL.search(" ".join(row))
    return found[1].casefold() if found else ""


def _bare(table: Table, name: str, is_sorted: bool) -> Iterator[Person]:
    for row in table:
        cells = (_EMAIL.sub("", cell).strip(" ()") for cell in row)
        words = [cell for cell in cells if any(map(str.isalpha, cell))]
        words = [cell for cell in words if not _CODE.fullmatch(cell)] or words
        if len(words) > 2:
            raise CoachError(
                f"{name} has several columns, and none is headed Name. Head the names' column so, "
                "or paste the names alone, one on each line."
            )
        text = (", " if is_sorted else " ").join(words)
        yield Person(text + ")" * (text.count("(") > text.count(")")), _email(row))
