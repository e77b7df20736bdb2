"""Scores of our own, whose sung line is known."""

import pickle
import re
from itertools import accumulate

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from coach import CoachError
from coach.reference.lyric_files import read_lyrics
from tests.scores import (
    CLOSE,
    OPEN,
    back,
    ending,
    graded,
    is_flawless,
    note,
    notes,
    pitches,
    read,
    score,
    sign,
    summary,
    zipped,
)

A, B, C, D, E, F = (note(60 + n, 4) for n in range(6))
SEGNO, CODA = sign("<segno/>"), sign("<coda/>")
THRICE = CLOSE.replace("/>", ' times="3"/>')
FORMS = {
    "ABABC": [A, B + CLOSE, C],
    "ABBBC": [A, OPEN + B + THRICE, C],
    "AABCBC": [A + CLOSE, B, C + CLOSE],
    "ABBCABBCD": [OPEN + A, OPEN + B + CLOSE, C + CLOSE, D],
    "AAAAB": [OPEN + A + sign("4x") + CLOSE, B],
    "ABACD": [A, ending(1, B, True), ending(2, C), D],
    "ABABACD": [A, ending("1, 2", B, True), ending(3, C), D],
    "ABACAD": [A, ending(1, B, True), ending(2, C, True), ending(3, D)],
    "ABAC": [A, ending(1, B, True), C],
    "ABCAD": [A, ending(1, B), C + CLOSE, ending(2, D)],
    "ABACDEDF": [A, ending(1, B, True), ending(2, C), D, ending(1, E, True), ending(2, F)],
    "ABCAB": [A, B + sign("Fine"), C + sign("D.C. al Fine")],
    "ABCA": [A + sign(fine="yes"), B, C + sign(dacapo="yes")],
    "AABCCAB": [A + CLOSE, B + sign("fine"), OPEN + C + sign("Da Capo") + CLOSE],
    "ABCBD": [A, SEGNO + B + sign("To Coda"), C + sign("D.S. al Coda"), CODA + D],
    "ABCBDE": [A, SEGNO + B + CODA, C + sign("D.S. al Coda"), CODA + D, E],
    "ABCDBE": [A, SEGNO + B, CODA + C, D + sign("Dal Segno"), sign("Coda") + E],
    "ABCBDBDE": [A, OPEN + SEGNO + B, ending(1, C, True), ending(2, D + sign("D.S.")), E],
    "ABACDAC": [A, ending(1, B, True), ending(2, C + sign("Fine")), D + sign("D.C.")],
    "ABCAD ": [A, ending(1, B), C + sign("D.C."), ending(2, D)],
    "ABCBDEDF": [
        A,
        sign(segno="x") + B + sign(tocoda="x"),
        C + sign(dalsegno="x"),
        sign(coda="x") + sign(segno="y") + D + sign(tocoda="y"),
        E + sign(dalsegno="y"),
        sign(coda="y") + F,
    ],
    "ABC": [OPEN + A + sign("Fine"), B + sign("A fine day"), CODA + C],
}


@pytest.mark.parametrize("form", FORMS)
def test_the_form_is_followed_from_whichever_part_marks_it(form):
    sung, plain = [60 + "ABCDEF".index(bar) for bar in form.strip()], [A, B, C, D, E, F]
    assert pitches(score(FORMS[form])) == sung
    assert pitches(score(Voice=plain[: len(FORMS[form])], Piano=FORMS[form]), "Voice") == sung


@st.composite
def songs(draw):
    """One part's bars, and for each of its voices the notes that are sung."""
    places = draw(st.sampled_from([[(1, 1)], [(1, 1), (1, 2)], [(1, 1), (1, 2), (2, 1), (2, 6)]]))
    rhythms = st.sampled_from([[4], [1, 3], [2, 1, 1], [1.5, 0.5, 2], [1 / 3, 2 / 3, 3]])
    bars, sung = [], [[] for _ in places]

    def passage():
        written, events = [], [[] for _ in places]
        shapes = [[draw(rhythms) for _ in places] for _ in range(draw(st.integers(1, 2)))]
        for index, shape in enumerate(shapes):
            voices = []
            for line, ((staff, voice), rhythm) in enumerate(zip(places, shape, strict=True)):
                own, text = events[line], ""
                for at, beats in enumerate(rhythm):
                    is_last = index == len(shapes) - 1 and at == len(rhythm) - 1
                    held = bool(own and own[-1][2])
                    pitch = own[-1][0] if held else draw(st.integers(0, 6)) + 70 - 8 * line
                    pitch = None if at and not held and draw(st.integers(0, 4)) == 4 else pitch
                    holds = bool(pitch) and not is_last and draw(st.booleans())
                    ties = '<tie type="stop"/>' * held + '<tie type="start"/>' * holds
                    text += note(pitch, beats, ties, voice=voice, staff=staff)
                    own.append((pitch, beats + (own.pop()[1] if held else 0), holds))
                voices.append(text)
            written.append(back(4).join(voices))
        return written, events

    for _ in range(draw(st.integers(2, 3))):
        (written, events), kind = passage(), draw(st.sampled_from(["once", "twice", "endings"]))
        order = [events] * (1 + (kind == "twice"))
        written[0] = OPEN * (kind != "once") + written[0]
        written[-1] += CLOSE * (kind == "twice")
        if kind == "endings":
            (first, one), (second, two) = passage(), passage()
            written += [ending(1, first[0]), *first[1:]]
            written[-1] += CLOSE
            written += [ending(2, second[0]), *second[1:]]
            order = [events, one, events, two]
        bars += written
        sung = [own + [e for each in order for e in each[n]] for n, own in enumerate(sung)]
    return bars, sung


@settings(max_examples=30)
@given(songs())
def test_every_voice_has_its_own_notes_ties_and_rests(song):
    bars, sung = song
    lines = sorted(read(score(bars)).lines, key=lambda line: -line.notes[0].midi)
    for line, events in zip(lines, sung, strict=True):
        ends = accumulate(beats for _, beats, _ in events)
        assert summary(line) == [
            (round(end - beats, 2), round(end, 2), pitch)
            for (pitch, beats, _), end in zip(events, ends, strict=True)
            if pitch
        ]


TUNE = [60, 62, 64, 67, 69, 67, 64, 65, 69, 72, 71, 67]
ALTO = [57, 59, 60, 60, 60, 64, 60, 62, 65, 64, 62, 59]
TENOR = [52, 55, 55, 52, 53, 55, 55, 57, 53, 55, 55, 50]
BASS = [45, 43, 48, 48, 41, 48, 48, 50, 50, 48, 43, 43]


def in_bars(line, **options):
    return [notes(line[at : at + 4], **options) for at in range(0, len(line), 4)]


def on_a_staff(upper, lower, staff=1):
    """As a hymnal has it: in chords, with two voices only in the second bar."""
    bars = in_bars(list(zip(lower, upper, strict=True)), staff=staff)
    bars[1] = notes(upper[4:8], staff=staff) + back(4) + notes(lower[4:8], voice=2, staff=staff)
    return bars


STAVES = zip(on_a_staff(TUNE, ALTO), on_a_staff(TENOR, BASS, 2), strict=True)
HYMN = score(Choir=[back(4).join(bar) for bar in STAVES])


@pytest.mark.parametrize(
    ("name", "line"), [("soprano", TUNE), ("alto", ALTO), ("tenor", TENOR), ("bass", BASS)]
)
def test_a_line_is_chosen_by_name_or_by_the_take(name, line):
    assert pitches(HYMN, name) == line
    result = graded(HYMN, [pitch + 2 for pitch in line])
    assert (result.part, is_flawless(result)) == (f"Choir {name}", True)
    assert (name == "soprano") != any(f"the Choir {name} line" in each for each in result.warnings)


def test_a_named_line_stands_and_a_slip_does_not_change_lines():
    assert graded(HYMN, ALTO, "Soprano").part == "Choir soprano"
    slipped = graded(HYMN, TUNE[:4] + ALTO[4:6] + TUNE[6:])
    assert (slipped.part, slipped.notes_hit) == ("Choir soprano", pytest.approx(10 / 12, abs=0.01))


def test_a_part_is_still_chosen_by_its_number():
    closed = score(**{"S/A": on_a_staff(TUNE, ALTO), "Tenor Bass": on_a_staff(TENOR, BASS)})
    assert read(closed).parts == ("Soprano", "Alto", "Tenor", "Bass")
    assert (read(closed, "2").part, graded(closed, BASS, "2").part) == ("Tenor", "Bass")


def test_of_doubled_lines_the_one_at_the_takes_pitch_is_named():
    low = [pitch - 12 for pitch in TUNE]
    assert graded(score(Soprano=in_bars(TUNE), Tenor=in_bars(low)), low).part == "Tenor"


ONE, TWO, THREE = in_bars(TUNE)
REPEATS = score([OPEN + ONE + CLOSE, OPEN + TWO + CLOSE, THREE])
DA_CAPO = score([OPEN + ONE + CLOSE, TWO + sign("Fine"), THREE + sign("D.C. al Fine")])
VERSES = score([notes(TUNE[:4], word="la|le|li"), TWO + CLOSE, THREE])


@pytest.mark.parametrize(
    ("data", "bars", "remarks"),
    [
        (REPEATS, "00112", []),
        (REPEATS, "012", ["You leave out the repeats."]),
        (REPEATS, "0012", ["You sing bar 2 once, without the repeat."]),
        (DA_CAPO, "001201", []),
        (DA_CAPO, "0012", ["You sing on past the D.C. or D.S., without going back."]),
        (DA_CAPO, "0012001", ["You take the repeats again after going back."]),
        (VERSES, "0101012", ["You sing bars 1 to 2 three times."]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_take_chooses_the_form(data, bars, remarks):
    result = graded(data, [pitch for bar in map(int, bars) for pitch in TUNE[4 * bar :][:4]])
    assert (is_flawless(result), result.warnings) == (True, remarks)


def grace(midi, slash="no"):
    return note(midi, 0, "<type>eighth</type>", f'<grace slash="{slash}"/>')


@pytest.mark.parametrize(
    ("written", "sung", "remark"),
    [
        (grace(71) + note(69, 4), [(71, 2), (69, 2)], None),
        (grace(71) + note(69, 3) + note(67), [(71, 2), 69, 67], None),
        (grace(71) + note(69, 4), [(71, 0.5), (69, 3.5)], "printed length"),
        (grace(71) + note(69, 4), [(69, 4)], "leave out the appoggiaturas"),
        (grace(71, "yes") + note(69, 4), [(69, 4)], None),
        (grace(71, "yes") + note(69, 4), [(71, 0.2), (69, 3.8)], "short grace notes"),
        (note(69, 2) + note(77, 2, first="<cue/>"), [(69, 2), (None, 2)], None),
        (note(69, 2) + note(72, 2, first="<cue/>", word="oh"), [(69, 2), (72, 2)], None),
        (note(69, 4) + note(72, 4, '<type size="cue"/>', "<chord/>"), [(69, 4)], None),
        (note(69, 4) + note(72, 4, '<type size="cue"/>', "<chord/>"), [(72, 4)], "small notes"),
        (note(69, 2) + note(71, 2, "<notehead>x</notehead>"), [(69, 2), (None, 2)], None),
    ],
    ids=range(11),
)
def test_grace_notes_and_small_notes(written, sung, remark):
    result = graded(score([ONE, written, THREE]), TUNE[:4] + sung + TUNE[8:])
    assert is_flawless(result)
    assert [remark in each for each in result.warnings] == [True] * bool(remark)


@pytest.mark.parametrize(
    ("mark", "share"),
    [
        (sign("Medium swing"), 2 / 3),
        ("<sound><swing><first>3</first><second>2</second></swing></sound>", 0.6),
        (sign("Swing Low"), 0.5),
        (sign("Swing") + sign("Straight 8ths"), 0.5),
    ],
    ids=range(4),
)
def test_swing_moves_only_the_second_of_two_eighths(mark, share):
    bars = [mark + note(55, 0.5), notes(TUNE[:2], 0.5) + notes(TUNE[:3], 1 / 3) + note(60, 2)]
    starts_s = read(score(bars)).starts_s
    assert starts_s - 0.5 == pytest.approx([share - 1, 0, share, 1, 4 / 3, 5 / 3, 2], abs=1e-3)


def test_swing_that_is_sung_straight_is_said_and_not_marked():
    data = score([sign("Swing") + notes(TUNE[:8], 0.5), THREE])
    result = graded(data, [(pitch, 0.5) for pitch in TUNE[:8]] + TUNE[8:])
    assert is_flawless(result)
    assert "marked swing" in result.warnings[0]


def test_verses_follow_the_repeats_and_then_the_song():
    verse = note(60, 2, word="1. Ro-|Two|Three") + note(62, 2, word="sy|more|last")
    data = score([verse + CLOSE, note(64, 4, word="end")])
    words = "Rosy Two more end Three last Rosy end"
    assert read_lyrics(zipped(data), "x").split() == words.split()
    assert [each.syllable for each in read(data).notes] == ["Ro", "sy ", "Two ", "more ", "end "]
    with pytest.raises(CoachError, match="no words"):
        read_lyrics(HYMN, "x")


@pytest.mark.parametrize(
    "other",
    [
        "<harmony><root><root-step>H</root-step></root><kind>nonsense</kind></harmony>",
        "<figured-bass><figure/><duration>x</duration></figured-bass>",
        "<attributes><key><fifths>?</fifths></key><clef/><time><beats/></time></attributes>",
        sign("<metronome><beat-unit/><per-minute>c. 0</per-minute></metronome>"),
        sign('<wedge type="stop"/><pedal/>', tempo="0"),
        sign("R & B\x0b &nbsp;"),
        '<print new-page="maybe"><system-layout><x/></system-layout></print>',
        note(70, 0, first="<grace slash='yes'/>", more="<lyric><text/><syllabic/></lyric><stem/>"),
    ],
    ids=range(8),
)
def test_nothing_but_the_melody_can_stop_the_reading(other):
    broken = [note(60).replace("<step>C", "<step>?")] * 3
    melody = read(score(Voice=[ONE, other + TWO, THREE], Tuba=broken))
    assert list(melody.midi) == TUNE
    assert melody.warnings == ("Damaged in tune, and left out: Tuba.",)


@pytest.mark.parametrize(
    ("name", "declared", "used"),
    [
        ("ソプラノ", "Shift_JIS", "shift_jis"),
        ("女高音", "GB2312", "gb2312"),
        ("소프라노", "EUC-KR", "euc-kr"),
        ("Тенор", "windows-1251", "cp1251"),
        ("Ténor", "ISO-8859-1", "latin-1"),
        ("Ténor", "UTF-16", "utf-16"),
        ("Ténor", "UTF-16", "utf-8"),
        ("Ténor", "ISO-8859-1", "utf-8"),
    ],
)
def test_a_score_in_any_encoding(name, declared, used):
    text = score(**{"Cello": in_bars(BASS), name: in_bars(TUNE)}).decode()
    assert pitches(f'<?xml version="1.0" encoding="{declared}"?>{text}'.encode(used), name) == TUNE


def test_a_score_written_bar_by_bar_for_a_transposing_instrument():
    shift = "<attributes><divisions>12</divisions><transpose><chromatic>-2</chromatic></transpose></attributes>"  # noqa: E501
    bars = "".join(f'<measure><part id="P">{shift}{bar}</part></measure>' for bar in in_bars(TUNE))
    assert pitches(f"<score-timewise>{bars}</score-timewise>".encode()) == [n - 2 for n in TUNE]


def test_a_score_can_cross_to_another_process():
    (line,) = pickle.loads(pickle.dumps(read(REPEATS))).lines
    assert len(line.sing({"all repeats": 1})) == len(TUNE)


SIGNS = [OPEN, CLOSE, THRICE, SEGNO, CODA, back(3), grace(70), note(None), note((60, 64), voice=2)]
SIGNS += [sign(each) for each in ("D.S.", "D.C. al Fine", "Fine", "To Coda", "Swing")]
SIGNS += [ending(numbers, ONE, closed) for numbers in (1, "2-3", "") for closed in (True, False)]
VALUES = [b"", b"0", b"-1", b"1e308", b"nan", b"0.001", b"99999999", b"x"]


@given(
    st.lists(st.lists(st.sampled_from([ONE, *SIGNS]), max_size=4), max_size=7),
    st.lists(st.tuples(st.integers(0, 200), st.sampled_from(VALUES)), max_size=2),
)
def test_any_signs_and_numbers_give_a_melody_or_a_plain_refusal(bars, damage):
    pieces = re.split(rb"(?<=[>\"])(\d+)", score(["".join(bar) for bar in bars]))
    for at, value in damage:
        pieces[min(2 * at % len(pieces) | 1, len(pieces) - 1)] = value
    try:
        melody = read(b"".join(pieces))
    except CoachError as error:
        assert "tune" in str(error)
        return
    for line in melody.lines:
        for sung in (line.notes, *(line.sing({way.about: way.how}) for way in line.ways)):
            times_s = [at_s for each in sung for at_s in (each.start_s, each.end_s)]
            assert times_s == sorted(times_s)
