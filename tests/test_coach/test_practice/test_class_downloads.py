"""Platforms' downloads and spreadsheets. Every student here is made up."""

import csv
import io
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.clips import data_folder
from coach import CoachError
from coach.practice.classroom import zips
from coach.practice.classroom.enrolling import enrolled
from coach.practice.classroom.gathering import files_at, gather
from coach.practice.classroom.list_files import Person, pasted, read_list
from coach.practice.classroom.matching import likely, placed
from coach.practice.classroom.platforms import Origin, feedback_names, origins
from tests.command_line import run

MAYA, OMAR = "Maya River", "Omar Stone"


def zipped(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(file := io.BytesIO(), "w", method) as archive:
        for name, data in (
            files if isinstance(files, dict) else dict.fromkeys(files, "la")
        ).items():
            archive.writestr(name, data)
    return file.getvalue()


def names_in(files, students=""):
    found = origins([name for name, _ in gather(files).takes])
    return placed(found, enrolled([], pasted(students)) if students else ())


@pytest.mark.parametrize(
    ("case", "alone", "listed"),
    [
        ("folder-per-student-moodle/takes", ["Ivy Field", MAYA, OMAR, "Theo Wood"], None),
        ("folder-per-student-teams/Submitted files", ["Ivy Field", MAYA, OMAR, OMAR], None),
        ("folder-per-student-teams", ["Ivy Field", MAYA, OMAR, OMAR], None),
        (
            "canvas-names/takes",
            ["Fieldivy", "Rivermaya", "Stoneomar", "Woodtheo"],
            ["Ivy Field", MAYA, OMAR, "Theo Wood"],
        ),
    ],
)
def test_downloads_as_they_are_saved(case, alone, listed, missing):
    if not (folder := data_folder() / "cases" / "as-saved" / case).is_dir():
        missing(f"no {folder}")
    files = files_at(folder)
    for given_as in (files, [("all.zip", zipped([name for name, _ in files]))]):
        assert names_in(given_as) == alone
        assert names_in(given_as, f"{MAYA}\n{OMAR}\nIvy Field\nTheo Wood") == (listed or alone)


@pytest.mark.parametrize(
    "download",
    [
        {  # Moodle without folders, and before 4.1; a recording in the text editor; two of a name
            "Maya River_1_assignsubmission_file_Omar Stone.m4a": MAYA,
            "Maya River_2_assignsubmission_file_/sub/a.m4a": "Maya River (2)",
            "Zoë O'Neil_3_assignsubmission_onlinetext/1-audio.ogg": "Zoë O'Neil",
            "Zoë O'Neil_3_assignsubmission_file/b.mov": "Zoë O'Neil",
        },
        {
            "Participant_7_assignsubmission_file/a.m4a": "Participant 7",
            "Participant_8_assignsubmission_file/a.m4a": "Participant 8",
        },
        {
            "de_la_cruz_eva_late_17_9001_a.m4a": "De La Cruz Eva",
            "müllerjörg_LATE_18_9002_IMG_1234_5678_1.MOV": "Müllerjörg",
            "müllerjörg_LATE_18_9003_b.m4a": "Müllerjörg",
            "anon_x7Kq2_9004_c.m4a": "Anonymous x7Kq2",
            "stoneomar_19_9005_Maya River_1_assignsubmission_file_x.m4a": "Stoneomar",
        },
        {
            "Chor/Maya River/Herbstlied/Version 10/a.m4a": MAYA,
            "Chor/Maya River/Herbstlied/Version 2/a.m4a": MAYA,
            "Chor/Omar Stone/Herbstlied/Versión 1/sub/a.m4a": OMAR,
        },
        {"Maya River/Autumn solo/My Song.m4a": MAYA, "Omar Stone/Autumn solo/My Song.m4a": OMAR},
        {"Solo/Maya River/Version 1/Elm Road.m4a": MAYA, "Solo/Omar Stone/Version 1/a.m4a": OMAR},
        {  # Google Classroom
            "Autumn solo/Maple Street 3 - Maya River.m4a": MAYA,
            "Autumn solo/New Recording - Omar Stone(1).m4a": OMAR,
            "Autumn solo/ivy field.m4a": "Ivy Field",
        },
        {
            "IMG_1 - Maya River.mov": MAYA,
            "Ave Maria - Omar Stone.m4a": OMAR,
            "Elm Road - Bo.m4a": "Bo",
        },
        {"Maya River - Autumn Solo.m4a": MAYA, "Omar Stone - Autumn Solo": OMAR},
        {"Altos/al.wav": "Al", "Altos/bo.wav": "Bo", "Tenors/cy.wav": "Cy"},
        {"solo_12_2025_al.wav": "Solo 12 Al", "solo_12_2025_bo.wav": "Solo 12 Bo"},
        {"al_20250301_101500_take.wav": "Al", "VID_20250301_101500_bo.mp4": "Bo"},
    ],
)
def test_each_layout_names_its_students(download):
    files = list(download)
    assert dict(zip(files, placed(origins(files)), strict=True)) == download


def test_what_is_no_take_is_listed_and_a_later_version_comes_later():
    root = "Student Work/Submitted files/Maya River"
    takes = [f"{root}/Solo/Version 2/a.m4a", f"{root}/Solo/Version 10/a.m4a"]
    others = {
        f"{root}/Solo/Version 2/Notes.DOCX": "a document",
        f"{root}/Scales/Version 1/a.m4a": "of another assignment",
        "Student Work/Working files/Maya River/Solo/a.m4a": "a draft",
        "Al Ng_1_assignfeedback_file/hers.mp3": "earlier feedback",
    }
    files = [("work.zip", zipped([*reversed(takes), *others, "__MACOSX/x/._a.m4a", "folder/"]))]
    for found in (gather(files, "solo"), gather(files, "Week 1", "Solo")):
        assert ([name for name, _ in found.takes], found.skipped, found.tasks) == (
            takes,
            others,
            [],
        )
    assert gather(files, "Week 1").tasks == ["Scales", "Solo"]
    with pytest.raises(CoachError, match=r"no assignment Duet\. It holds: Scales, Solo"):
        gather(files, task="Duet")
    with pytest.raises(CoachError, match="no recording in that, only one other file such as a"):
        gather([("a.pdf", b"")])


def test_a_zip_is_refused_by_what_it_states_and_then_held_to_it(monkeypatch):
    whole = zipped({"a.wav": bytes(3 * 2**20), "b.wav": b"la la la"})
    locked = bytearray(whole)
    locked[whole.index(b"PK\1\2") + 8] |= 1
    refused = {
        "cut short": whole[:-30],
        "password": bytes(locked),
        "unusual way": zipped(["a.wav"], zipfile.ZIP_BZIP2),
    }
    for cause, data in refused.items():
        with pytest.raises(CoachError, match=cause):
            gather([("x.zip", data)])
    lying = bytearray(whole)
    lying[(at := whole.index(b"PK\1\2") + 24) : at + 4] = (10).to_bytes(4, "little")
    (_, large), (_, small) = gather([("x.zip", bytes(lying))]).takes
    assert small.read() == b"la la la"
    with pytest.raises(CoachError, match="damaged in the zip"):
        large.read()
    for name, cause in (
        ("MAX_UNPACKED_MB", "would unpack to 3 MB"),
        ("MAX_MEMBERS", "limit of 1 f"),
    ):
        monkeypatch.setattr(zips, name, 1)
        with pytest.raises(CoachError, match=cause):
            gather([("x.zip", whole)])


def test_a_students_own_zip_is_opened_and_counts_towards_the_limits(monkeypatch):
    folder, own = "Maya River_1_assignsubmission_file", {"a.wav": bytes(2**21), "b.zip": b""}
    download = zipped({f"{folder}/mine.zip": zipped(own), f"{folder}/torn.zip": b"PK"})
    takes = dict(gather([("x.zip", download)]).takes)
    assert takes.pop(f"{folder}/mine/a.wav").read() == own["a.wav"]
    for packed, cause in zip(takes.values(), ("inside a zip", "cut short"), strict=True):
        with pytest.raises(CoachError, match=cause):
            packed.read()
    monkeypatch.setattr(zips, "MAX_UNPACKED_MB", 3)
    with pytest.raises(CoachError, match="would unpack to 4 MB"):
        gather([("x.zip", zipped(dict.fromkeys(("1.zip", "2.zip"), zipped(own))))])


def test_names_in_a_zip_are_read_as_a_mac_and_windows_write_them():
    for encoding in ("utf-8", "cp437"):
        name = "Zoë\\a.wav".encode(encoding)
        data = zipped(["x" * len(name), "b.wav"]).replace(b"x" * len(name), name)
        assert [name for name, _ in gather([("x.zip", data)]).takes] == ["b.wav", "Zoë/a.wav"]


def test_the_command_takes_a_zip_and_a_list_and_writes_only_in_its_folder(tmp_path, synthetic_take):
    (here := tmp_path / "a" / "b").mkdir(parents=True)
    sound = synthetic_take.read_bytes()[:300_000]
    files = {
        "../../Maya River_11_assignsubmission_file/one.wav": sound,
        "/Maya River_11_assignsubmission_file/two.wav": sound,
        "Omar S_12_assignsubmission_file/one.wav": sound,
        "Ivy Field_13_assignsubmission_file/essay.pdf": b"",
    }
    (here / "all.zip").write_bytes(zipped(files))
    (here / "list.txt").write_text(f"{MAYA}\n{OMAR}\nIvy Field")
    done = run("class", here / "all.zip", "--class-list", here / "list.txt", "--out", here / "out")
    said = " ".join(done.stderr.split())
    assert done.exit_code == 0 and "essay.pdf: it is a document" in said
    assert "It may be Omar Stone." in said and "Not handed in: Omar Stone, Ivy Field." in said
    with (here / "out" / "class.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [(row["student"], row["page"], row["state"]) for row in csv.DictReader(file)] == [
            (MAYA, "Maya-River.html", ""),
            (MAYA, "Maya-River-2.html", ""),
            ("Omar S", "Omar-S.html", "not on the list"),
            (OMAR, "", "not handed in"),
            ("Ivy Field", "", "not handed in"),
        ]
    back = zipfile.ZipFile(here / "out" / "for-moodle.zip")
    assert len(back.namelist()) == 3
    page = back.read("Omar S_12_assignsubmission_file_/review.html")
    assert page == (here / "out" / "Omar-S.html").read_bytes()
    outside = {each.name for each in tmp_path.rglob("*") if each.parent != here / "out"}
    assert outside == {"a", "b", "all.zip", "list.txt", "out"}


def test_a_page_goes_back_only_under_a_name_that_its_platform_gave():
    canvas = "takes/stoneomar_LATE_40377_9918802_Maple St. 3.m4a"
    takes = [
        (canvas, "canvas 40377"),
        (canvas, "phone 1"),
        ("Al_1_assignsubmission_file_a.m4a", "link 1"),
    ]
    assert feedback_names("canvas", takes) == [
        "stoneomar_LATE_40377_9918802_Maple St. 3.html",
        "",
        "",
    ]
    assert feedback_names("moodle", takes) == ["", "", ""]
    in_her_own_zip = ("rivermaya_40112_9917345_takes/best.m4a", "canvas 40112")
    assert feedback_names("canvas", [in_her_own_zip]) == ["rivermaya_40112_9917345_takes.html"]


def workbook(rows):
    """The least of an ODS file."""
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    body = "".join(
        f"<table:table-row>{''.join(map(cell.format, r))}</table:table-row>" for r in rows
    )
    table = f'<table:table table:name="A">{body}</table:table>'
    files = {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": "",
    }
    return zipped(files | {"content.xml": f"<office:spreadsheet>{table}</office:spreadsheet>"})


CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,Solo (77)
,,,,,Manual Posting
    Points Possible,,,,,"10,00"
"River, Maya",40112,U1,maya@example.org,Choir,9
"Stone, Omar",40377,U2,omar@example.org,Choir,
"Student, Test",40999,,a1b2,Choir,
"""
MOODLE = """Identifier,"Full name","Email address",Status
"Participant 11","Maya River",maya@example.org,"Submitted, late"
"Participant 12","Omar Stone",omar@example.org,"No submission"
"""


@pytest.mark.parametrize(
    ("saved", "senders"),
    [
        (CANVAS.encode("utf-8-sig"), ["canvas 40112", "canvas 40377"]),
        (MOODLE.replace("\n", "\r\n").encode(), ["moodle 11", "moodle 12"]),
        (workbook(csv.reader(io.StringIO(MOODLE))), ["moodle 11", "moodle 12"]),
        (b"sep=;\nChor 7b;;\n;;\nName;Vorname;Note\nRiver;Maya;1,5\nStone;Omar;2\n", None),
        ("Prénom\tNom de famille\nMaya\tRiver\nOmar\xa0\tStone\n".encode("utf-16"), None),
        (
            b"Last Name,First Name,Email Address,Solo\nDatum,,,1 Mar\nClass average,,,8\n"
            b"River,Maya,m@example.org,9\nStone,Omar,o@example.org,7\n",
            None,
        ),
        (
            b"Full Name,First Name,Last Name,Email Address,Assignments,Role\n"
            b"x,Maya,River,m@example.org,Solo,Member\nx,Maya,River,m@example.org,Duet,Member\n"
            b"x,Omar,Stone,o@example.org,Solo,Member\nx,Ivy,Field,i@example.org,Solo,Owner\n",
            None,
        ),
        (b"1. River, Maya\n2. Omar Stone\n\n", None),
        (b"Maya\tRiver\nOmar\tStone", None),
        (b"Maya River, Omar Stone", None),
        (b"Maya River <m@example.org>; Stone, Omar <o@example.org>", None),
    ],
)
def test_a_list_as_it_is_saved_or_pasted(saved, senders):
    people = read_list(saved, "list")
    assert [each.name for each in people] == [MAYA, OMAR]
    assert [each.sender for each in people] == (senders or ["", ""])


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        (b"", "holds no names"),
        (b"%PDF-1.7", "not a class list"),
        (zipped(["a.wav"]), "cannot be read as a spreadsheet"),
        (b"Etunimi,Sukunimi,Luokka\nMaya,River,B", "none is headed Name"),
        (b"Al\n" * 501, "limit of 500 students"),
    ],
    ids=range(5),
)
def test_what_is_no_list_is_refused(saved, cause):
    with pytest.raises(CoachError, match=cause):
        read_list(saved, "list")


@given(st.lists(st.text("aB ,;\t\"'1@.(é-", max_size=14) | st.just("Name"), max_size=6))
def test_any_text_gives_distinct_students_once_or_a_refusal(lines):
    try:
        students = enrolled([], people := pasted("\n".join(lines)))
    except CoachError:
        return
    assert len({each.name.casefold() for each in students}) == len(people)
    assert [each.id for each in enrolled(students, people)] == [each.id for each in students]


def test_only_a_sure_match_is_made():
    students = enrolled([], pasted(f"{MAYA}\n{OMAR}\nZoë O'Neil\nAnna Lee\nAnna Lee\nBo"))
    files = {
        "river_maya take 2.m4a": MAYA,
        "Choir homework by Maya River.m4a": MAYA,
        "zoe oneil.m4a": "Zoë O'Neil",
        "bo.m4a": "Bo",
        "my song - Bo.m4a": "Bo",
        "omar.m4a": "Omar",
        "omar stoen.m4a": "Omar Stoen",
        "anna lee.m4a": "Anna Lee (3)",
        "Maya River and Omar Stone.m4a": "Maya River And Omar Stone",
    }
    assert dict(zip(files, placed(origins(list(files)), students), strict=True)) == files
    assert [each.name for each in likely("Omar Stoen", "x.m4a", students)] == [OMAR]
    assert [each.name for each in likely("Anna Lee (3)", "x", students)] == [
        "Anna Lee",
        "Anna Lee (2)",
    ]
    accounts = ("Stone, Omar (Student)", "Maya River 7B", "Zoë O'Neil (1)", "Zoë O'Neil Park")
    stated = [Origin("a", name, f"folder {name}", True) for name in accounts]
    assert placed(stated, students) == [OMAR, MAYA, *accounts[2:]]
    two = [Origin("a", MAYA, f"moodle {n}", True) for n in (1, 2)]
    assert placed(two, students) == ["Maya River (2)", "Maya River (3)"]
    assert placed(two, students, [("moodle 2", MAYA)]) == ["Maya River (2)", MAYA]


def test_two_of_one_name_stay_two_and_keep_their_names_from_week_to_week():
    people = [Person("Anna Lee", f"{n}@example.org", f"canvas {n}") for n in (1, 2, 3)]
    first = enrolled([], people[:2])
    later = enrolled([], people[::-1], first)
    assert [each.name for each in later] == ["Anna Lee (3)", "Anna Lee (2)", "Anna Lee"]
    files = ["leeanna_2_9001_a.m4a", "leeanna_1_9002_a.m4a", "leeanna_4_9003_a.m4a"]
    assert placed(origins(files), first) == ["Anna Lee (2)", "Anna Lee", "Leeanna"]
    assert placed(origins(files[2:]), first[:1]) == ["Leeanna"]
    assert placed(origins(["kimbo_1_9004_a.m4a"]), first) == ["Kimbo"]
