"""Whose each file of a download is, from how Moodle, Canvas, Teams or Google Classroom lays it
out, and the name under which a page goes back."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import takewhile
from pathlib import PurePosixPath
from typing import NamedTuple

from coach.practice.classroom.names import (
    MAX_NAME_CHARS,
    guessed_names,
    is_full_name,
    is_part_of_another,
    may_be_a_name,
    name_keys,
    same_name,
    told_apart,
)

FEEDBACK = ("moodle", "canvas")  # those that take a zip of feedback
# A folder, or the start of a file's name: mod/assign/classes/downloader.php.
_MOODLE = re.compile(r"(.+?)_([0-9]+)_assign(submission|feedback)_[a-z]+")
# The sortable name, LATE, the user's id, the file's id and its name: lib/content_zipper.rb.
_CANVAS = re.compile(
    r"(?:(?P<name>[^\s.,()]*?)[_-])??(?:(?:LATE|late)_)?(?P<user>[1-9][0-9]*|anon_[A-Za-z0-9]+)"
    r"_(?P<file>[1-9][0-9]{2,})_(?P<own>.+)"
)
# What stands where Canvas has its ids: 20250301_101500, 2025_1203 or 12_2025.
_DATE = re.compile(
    r"20[0-9]{2}(?:(?:0[1-9]|1[0-2])[0-3][0-9]_.+|_1[0-2][0-3][0-9])|[0-9]{1,2}_20[0-9]{2}"
)
_SHORTEST_CLUE = 3  # heuristic: letters; a shorter word ends many a name by chance
_VERSION = re.compile(r"(?:[vw]ers?[a-zãóú]{1,4}|верс\w+|版本|バージョン|버전)[ _]?[0-9]+", re.I)
_SUBMITTED, _DRAFTS = "submitted files", "working files"  # in Teams' library Student Work
_DASH = re.compile(r" [-\u2013] ")
_AFTERWARDS = re.compile(r"\s*\([^()]*\)$")  # Drive's counter, or Classroom's date


class Origin(NamedTuple):
    file: str
    name: str
    sender: str = ""  # a kind and a key, the same for all of one person's files
    is_stated: bool = False  # the name was given as one, and not picked from among other words


def origins(
    files: Sequence[str], title: str = "", known: Iterable[str] = (), listed: Sequence[str] = ()
) -> list[Origin]:
    """A name among the `known` is spelt as it is there. `listed` has the class list's."""
    singers, found = list(known), dict[str, Origin]()
    for read in (_canvas, _moodle, _teams):
        found |= read(files)
    found |= _folders([each for each in files if each not in found], title, singers, listed)
    found |= _google([each for each in files if each not in found], title)
    for file, each in found.items():
        same = [name for name in singers if same_name(name, each.name)]
        is_known = len(same) == 1 and not is_part_of_another(each.name, [*singers, *listed])
        name = same[0] if is_known else " ".join(each.name.split())
        found[file] = each._replace(name=name[:MAX_NAME_CHARS].strip() or "Student")
    rest = [each for each in files if each not in found]
    found |= {
        f: Origin(f, n) for f, n in zip(rest, guessed_names(rest, title, singers), strict=True)
    }
    return [found[each] for each in files]


def is_laid_out(files: Sequence[str]) -> bool:
    return any(read(files) for read in (_canvas, _moodle, _teams))


def is_run_together(name: str, sender: str) -> bool:
    return sender.startswith("canvas ") and " " not in name and name.istitle()


def not_handed_in(files: Sequence[str]) -> dict[str, str]:
    """With what each is instead."""
    folders = {file: _parts(file.casefold())[:-1] for file in files}
    has_both = any(_SUBMITTED in each for each in folders.values())
    drafts = {file: "a draft" for file in files if has_both and _DRAFTS in folders[file]}
    hers = (file for file in files if (found := _in_moodle(file)) and found[3] == "feedback")
    return drafts | dict.fromkeys(hers, "earlier feedback")


def tasks_of(files: Sequence[str]) -> dict[str, str]:
    """Each file's assignment. Only Teams puts several in one download."""
    return {file: task for file, (_, task) in _in_teams(files).items() if task}


def feedback_names(platform: str, takes: Sequence[tuple[str, str]]) -> list[str]:
    """For the page of each take, given as its file and sender. Empty if it came another way."""
    names = []
    for file, sender in takes:
        if not sender.startswith(f"{platform} "):
            names.append("")
        elif platform == "moodle" and (found := _in_moodle(file)):
            # Every Moodle reads a folder with the last underscore: feedback/file/importziplib.php.
            names.append(f"{_safe(found[1])}_{found[2]}_assignsubmission_file_/review")
        else:  # Canvas goes by the first two numbers, which a student's own zip has in its name
            given = next(filter(_CANVAS.fullmatch, _parts(file)), "")
            names.append(_safe(PurePosixPath(given).stem))
    apart = iter(told_apart([each for each in names if each], numbered="{}-{}"))
    return [each and f"{next(apart)}.html" for each in names]


def _safe(name: str) -> str:
    return re.sub(r'[\\/:*?"<>|]', " ", name)


def _parts(file: str) -> list[str]:
    return unicodedata.normalize("NFC", file).split("/")  # a Mac parts accents from their letters


def _in_moodle(file: str) -> re.Match[str] | None:
    # A student chooses the end of a name in Canvas, and must not pass for another by it.
    own = (part for part in _parts(file) if not _CANVAS.fullmatch(part.partition("_assign")[0]))
    return next(filter(None, map(_MOODLE.match, own)), None)


def _moodle(files: Sequence[str]) -> dict[str, Origin]:
    found = {file: each for file in files if (each := _in_moodle(file))}
    # With anonymous marking everyone is "Participant".
    is_hidden = len({e[1] for e in found.values()}) == 1 and not any(
        is_full_name(e[1]) for e in found.values()
    )
    is_hidden &= len({e[2] for e in found.values()}) > 1
    return {
        file: Origin(file, e[1].replace("_", " ") + f" {e[2]}" * is_hidden, f"moodle {e[2]}", True)
        for file, e in found.items()
    }


def _canvas(files: Sequence[str]) -> dict[str, Origin]:
    matches = {f: next(filter(None, map(_CANVAS.fullmatch, _parts(f))), None) for f in files}
    files_by_id, names_by_user = defaultdict(set), defaultdict(set)
    own_by_user = defaultdict[str, str](str)
    for match in filter(None, matches.values()):
        files_by_id[match["file"]].add(match[0])
        names_by_user[match["user"]].add(match["name"])
        own_by_user[match["user"]] += f" {PurePosixPath(match['own']).stem}"
    found = {}
    for file, each in matches.items():
        if not each or _DATE.fullmatch(f"{each['user']}_{each['file']}"):
            continue
        # Phones and people put numbers in names too, but Canvas gives no two one id.
        if len(files_by_id[each["file"]]) > 1 or len(names_by_user[each["user"]]) > 1:
            continue
        user, name = each["user"], each["name"] or ""
        if user.startswith("anon_"):
            found[file] = Origin(file, f"Anonymous {user[5:]}", f"canvas {user}", True)
        elif name == name.lower() and may_be_a_name(name):
            words = _parted(re.sub("_|--", " ", name), own_by_user[user]).title()
            found[file] = Origin(file, words, f"canvas {user}", True)
    return found


def _parted(name: str, own: str) -> str:
    """Canvas's "stoneomar" is "omar stone" if the student's `own` names for files say Omar or
    Stone. Nothing else tells where one word ends."""
    if not name.isalpha():
        return name
    words = {word for word in name_keys(own) if len(word) >= _SHORTEST_CLUE and may_be_a_name(word)}
    cuts = range(2, len(name) - 1)
    firsts = (at for at in cuts if "".join(name_keys(name[at:])) in words)
    lasts = (at for at in reversed(cuts) if "".join(name_keys(name[:at])) in words)
    return f"{name[at:]} {name[:at]}" if (at := next(firsts, next(lasts, 0))) else name


def _in_teams(files: Sequence[str]) -> dict[str, tuple[str, str]]:
    """The student and the assignment, whose folders stand above each version's."""
    found = {}
    for file in files:
        folders = _parts(file)[:-1]
        roots = (
            n + 1 for n, each in enumerate(folders) if each.casefold() in (_SUBMITTED, _DRAFTS)
        )
        versions = (n - 2 for n, each in enumerate(folders) if n > 1 and _VERSION.fullmatch(each))
        if (at := next(roots, next(versions, len(folders)))) < len(folders):
            task = "".join(folders[at + 1 : at + 2])
            found[file] = folders[at], "" if _VERSION.fullmatch(task) else task
    students, tasks = ({each[n] for each in found.values()} for n in (0, 1))
    is_whole = any(_SUBMITTED in _parts(file.casefold()) for file in found)
    if len(students) == 1 < len(tasks - {""}) and not is_whole:  # sorted by assignment first
        return {file: (task, student) for file, (student, task) in found.items() if task}
    return found


def _teams(files: Sequence[str]) -> dict[str, Origin]:
    return {
        file: Origin(file, student, f"folder {student.casefold()}", True)
        for file, (student, _) in _in_teams([f for f in files if not _in_moodle(f)]).items()
    }


def _folders(
    files: Sequence[str], title: str, known: Sequence[str], listed: Sequence[str]
) -> dict[str, Origin]:
    """A folder for each student, as against one for each group. Heuristic."""
    nested = {file: folders for file in files if (folders := _parts(file)[:-1])}
    levels = zip(*nested.values(), strict=False)
    depth = len(list(takewhile(lambda level: len(set(level)) == 1, levels)))
    own = {file: folders[depth] for file, folders in nested.items() if len(folders) > depth}
    counts = Counter(each for each in own.values() if may_be_a_name(each, title))
    are_named = all(map(is_full_name, counts))
    if len(counts) < 2 or not (are_named or 2 * list(counts.values()).count(1) > len(counts)):
        return {}
    if 2 * len(_shared(own, title, listed)) >= len(counts):
        return {}
    names = dict(zip(counts, guessed_names([f"{e}.x" for e in counts], title, known), strict=True))
    return {
        file: Origin(file, folder if are_named else names[folder], f"folder {folder.casefold()}")
        for file, folder in own.items()
        if folder in names
    }


def _shared(folders: dict[str, str], title: str, listed: Sequence[str]) -> set[str]:
    """Of each file's folder, those in which the files' own names are of several students."""
    wholes = {keys for name in listed if len(keys := frozenset(name_keys(name))) > 1}
    dashed, named = _google(list(folders), title), defaultdict(set)
    for file, folder in folders.items():
        words = set(name_keys(PurePosixPath(file).stem))
        guess = [frozenset(name_keys(dashed[file].name))] if file in dashed else []
        named[folder].update([keys for keys in wholes if keys <= words] or guess)
    return {
        folder
        for folder, names in named.items()
        if len(names) > 1 and frozenset(name_keys(folder)) not in wholes
    }


def beside_a_dash(file: str) -> list[str]:
    """The first and last part of its name, if a dash parts it."""
    parts = _DASH.split(_AFTERWARDS.sub("", PurePosixPath(_parts(file)[-1]).stem))
    return [parts[0].strip(), parts[-1].strip()] if len(parts) > 1 else []


def _google(files: Sequence[str], title: str) -> dict[str, Origin]:
    """Google puts a student's name before or after the file's own. Heuristic: it is on the side
    that has more full names, or else more names."""
    split = {file: ends for file in files if (ends := beside_a_dash(file))}
    sides = [
        {file: ends[at] for file, ends in split.items() if may_be_a_name(ends[at], title)}
        for at in (0, 1)
    ]
    first, last = ((len(set(filter(is_full_name, e.values()))), len(e)) for e in sides)
    if first == last or max(first, last)[0] < 2:
        return {}
    return {file: Origin(file, name) for file, name in sides[last > first].items()}
