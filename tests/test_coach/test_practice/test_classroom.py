import csv
import io
import os
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from coach import CoachError, Region
from coach.pipeline import Request, run
from coach.practice.classroom import folder
from coach.practice.classroom.edits import Card, Edits, coach_cards
from coach.practice.classroom.matching import placed
from coach.practice.classroom.names import file_stems
from coach.practice.classroom.passages import SungPhrase, hardest, passages, sung_phrases
from coach.practice.classroom.platforms import origins
from coach.practice.classroom.table import Row, spreadsheet
from coach.reference.song import Song
from examples.takes import tune
from examples.voice import Sung, sing
from tests import scores
from tests.support import take_of


def student_names(files, title="", known=()):
    return placed(origins(files, title, known))


@pytest.mark.parametrize(
    ("files", "names"),
    [
        (["anna_lee.wav", "ben-ode-2025-03-01.m4a"], ["Anna Lee", "Ben Ode"]),
        (["Twinkle - Anne-Marie (1).mp3", "zoe\u0308 take 2.wav"], ["Anne-Marie", "Zoë"]),
        (["grace al.wav", "grace bo.wav", "grace cy.wav"], ["Al", "Bo", "Cy"]),
        ([f"student_{n}.wav" for n in "123"], ["Student 1", "Student 2", "Student 3"]),
        (["Al Ng_48151_assignsubmission_file_/New Recording 3.m4a"], ["Al Ng"]),
        (["al.wav", "AL.mp3", "al (2).wav"], ["Al", "AL (2)", "Al (3)"]),
        (["IMG_0042.mov", "20250301.wav"], ["IMG_0042", "20250301"]),
        (
            ["lesson de la cruz eva.wav", "eva lund.wav", "EVA.wav"],
            ["Eva de la Cruz", "Eva Lund", "Eva"],
        ),
    ],
)
def test_names_come_from_the_files(files, names):
    assert student_names(files, "Twinkle", ["Eva", "Eva de la Cruz"]) == names


def test_a_student_keeps_a_name_that_is_in_the_title_or_is_her_whole_familys():
    files = ["grace lee.wav", "Amazing Grace - Grace Ng.wav"]
    assert student_names(files, "Amazing Grace") == ["Grace Lee", "Grace Ng"]
    family = ["Al Ng", "Bo Ng", "Cy Ng"]
    assert student_names([f"{name}.wav" for name in family], known=family) == family


@given(
    st.lists(
        st.text("aAé歌ß1 -_./\\\0:(", max_size=80)
        | st.sampled_from(["a", "A", "a 2", "a (2)", "CON", ".."]),
        max_size=6,
    )
)
def test_every_file_gets_a_student_and_a_page_of_its_own(files):
    names = student_names(files)
    stems = file_stems(names)
    assert len({n.casefold() for n in names}) == len({s.casefold() for s in stems}) == len(files)
    for stem in stems:
        assert 0 < len(stem.encode()) < 200
        assert not set(stem) & set('/\\:*?"<>|.\0') and stem.casefold() != "con"


def test_a_folder_gives_its_takes_and_nothing_else(tmp_path, monkeypatch):
    for name in ("b.wav", "Al/x.m4a", ".DS_Store", "Thumbs.db", "out/old.html", "teacher.wav"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    without = [tmp_path / "out", tmp_path / "teacher.wav"]
    assert list(folder.files_in(tmp_path, without)) == ["Al/x.m4a", "b.wav"]
    monkeypatch.setattr(folder, "MAX_FILES", 1)
    with pytest.raises(CoachError, match="limit of 1 files"):
        folder.files_in(tmp_path, without)


@pytest.mark.skipif(os.name != "posix", reason="links and pipes")
def test_a_linked_folder_is_read_and_what_cannot_be_still_gets_a_row(tmp_path):
    for name in ("class", "elsewhere"):
        (tmp_path / name).mkdir()
    (tmp_path / "elsewhere" / "take.wav").touch()
    (tmp_path / "class" / "Bo").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "elsewhere" / "back").symlink_to(tmp_path / "class")
    (tmp_path / "class" / "up").symlink_to(tmp_path)
    (tmp_path / "class" / "broken").symlink_to(tmp_path / "gone")
    os.mkfifo(tmp_path / "class" / "pipe")
    causes = {"Bo/back": "link", "Bo/take.wav": "empty", "broken": "not found"}
    causes |= {"pipe": "pipe", "up": "link"}
    found = folder.files_in(tmp_path / "class")
    assert list(found) == list(causes)
    for name, cause in causes.items():
        with pytest.raises(CoachError, match=cause):
            folder.load_file(found[name])


def phrase(number, **faults):
    span = Region(start_s=number, end_s=number + 1)
    own = {int(place[1:]): fault for place, fault in faults.items()}
    return SungPhrase(
        part="", number=number, written=span, sung=span, words="", n_notes=6, faults=own
    )


def test_a_passage_is_hard_when_most_lose_it_or_make_one_slip():
    found = passages(
        {
            "a": [phrase(1, n2="flat"), phrase(2, n0="wrong", n1="missed"), phrase(3, n0="wrong")],
            "b": [phrase(1, n2="flat"), phrase(2, n3="wrong", n4="wrong"), phrase(3, n1="wrong")],
            "c": [phrase(1, n2="sharp"), phrase(2), phrase(3), phrase(4, n0="wrong", n1="wrong")],
        }
    )
    assert [(each.phrase.number, each.wrong) for each in hardest(found)] == [
        (1, ("a", "b")),
        (2, ("a", "b")),
    ]
    assert "note 3: a note sung too low" in found[0].summary


def test_a_student_who_leaves_out_a_repeat_is_heard_on_the_same_phrase():
    first, second = [60, 62, 64, 65, 67, 64], [72, 69, 71, 67, 62, 66]
    bars = [scores.notes([*each, None, None], 0.5) for each in (first, second)]
    song = Song(scores.read(scores.score([scores.OPEN + bars[0] + scores.CLOSE, bars[1]])))

    def last_phrase(*lines):
        notes = [
            Sung(m, 0.5, rest_s=1.0 * (m is each[-1] and n == 5))
            for each in lines
            for n, m in enumerate(each)
        ]
        return sung_phrases(run(Request(take_of(sing(notes)), song=song)))[-1]

    whole, short = last_phrase(first, first, second), last_phrase(first, second)
    assert (whole.number, whole.written) == (short.number, short.written)
    assert whole.sung.end_s - short.sung.end_s == pytest.approx(4, abs=0.2)


@pytest.fixture(scope="module")
def review():
    return run(Request(take_of(sing(tune()[:14])))).review


def test_her_edits_outlast_a_review_with_other_cards(review):
    one, two, three, four, five = coach_cards(review)
    own = Card(key=Edits().new_key(), heading="Smile", text="Here.")
    edits = Edits().writing(two.model_copy(update={"text": "Mine."})).writing(own)
    edits = edits.rejecting(one.key).moving(review, own.key, -9)
    edits = Edits.model_validate_json(edits.model_dump_json())
    assert [c.key for c in edits.cards(review)] == [c.key for c in (own, two, three, four, five)]
    again = review.model_copy(update={"diagnoses": [review.diagnoses[n] for n in (4, 0, 2)]})
    assert [(c.text, c.hers) for c in edits.cards(again)] == [
        ("Here.", True),
        ("Mine.", True),
        (three.text, False),
        (five.text, False),
    ]
    assert edits.new_key() != own.key
    assert edits.unwriting(two.key).cards(review)[1] == two


@given(st.lists(st.sampled_from(["write", "coach", "undo first", "undo last"]), max_size=12))
def test_the_coachs_words_never_cost_the_teachers(presses):
    edits, safe = Edits(), set()
    for number, press in enumerate(presses):
        if press == "write":  # over her own words, which she sees in the form
            safe -= {card.text for card in edits.written.values()}
            edits = edits.writing(Card(key="flat", heading="Flat", text=str(number)))
            safe.add(str(number))
        elif press == "coach":
            edits = edits.unwriting("flat")
            assert not edits.written
        elif edits.put_aside:
            card = edits.put_aside[-(press == "undo last")]
            edits = edits.bringing_back(card).bringing_back(card)  # a double click
            assert edits.written == {"flat": card}
        assert sorted(c.text for c in (*edits.written.values(), *edits.put_aside)) == sorted(safe)


def test_a_note_from_another_window_is_not_typed_over():
    edits = Edits(note="Good vowels.")
    assert edits.noting("Good", ["Good vowels. "]).note == "Good"
    assert edits.noting("", ["", "Good vowels."]).note == ""
    assert edits.noting("Breathe.", [""]).note == "Good vowels.\n\nBreathe."
    assert edits.noting("", [""]).note == "Good vowels."


def test_the_spreadsheet_runs_nothing_and_invents_no_zero(review):
    row = Row("=cmd()", "+a.wav", review, edits=Edits(note='@x,\n"y"'), score_before=5.0)
    failed = replace(row, review=None, error="-bad")
    text = spreadsheet([row, failed], ["a.html", ""]).decode("utf-8-sig")
    good, bad = csv.DictReader(io.StringIO(text, newline=""))
    assert (good["student"], good["file"], good["note"]) == ("'=cmd()", "'+a.wav", '\'@x,\n"y"')
    assert float(good["change"]) == pytest.approx(float(good["score"]) - 5)
    assert (good["notes_hit_percent"], bad["score"], bad["pitch"]) == ("", "", "")
    assert bad["error"] == "'-bad"
