"""A class of thirty, from its list to its released pages. Every student is made up."""

import io
import re
import zipfile
from itertools import product

import psutil
from playwright.sync_api import expect

from coach.practice.classroom.book import Book, fingerprint
from coach.practice.journal.assignments import all_assignments
from coach.practice.journal.store import Journal
from examples.takes import tune
from examples.voice import sing
from tests.browser.actions import choose, click, download, press, reviewed, unfold, upload
from tests.browser.conftest import serving
from tests.browser.test_class import PHONE, fits, section
from tests.support import write_wav
from tests.tracing import free_port

FIRST, LAST = ("Bo", "Cy", "Di", "Ed", "Flo", "Gus", "Hal"), ("Ash", "Elm", "Fir", "Oak")
NAMES = ["Anna Lee", "Anna Lee", *map(" ".join, product(FIRST, LAST))]
BY_CODE, BY_LINK = NAMES[-2:]
# Finishing waits a moment for each new review to be seen.
HURRIED = "{ const now = performance.now.bind(performance); performance.now = () => 1e3 * now(); }"


def moodle_zip(path, sound):
    with zipfile.ZipFile(path, "w") as archive:
        for number, name in enumerate(NAMES[:-2], 100):
            archive.write(sound, f"{name}_{number}_assignsubmission_file/my song.wav")
        archive.writestr(f"{BY_LINK}_199_assignsubmission_file/essay.pdf", "words")
    return path


def test_from_a_list_through_a_zip_phones_and_a_restart_to_released_pages(visit, tmp_path):
    write_wav(sound := tmp_path / "take.wav", sing(tune()[:6]))
    (listed := tmp_path / "list.csv").write_text("\n".join(["Name", *NAMES]))
    flags = ["--phone", "--host", "127.0.0.1", "--hand-in-port", str(free_port())]

    def opened(url, **options):
        return visit(url.replace("http:", "https:"), ignore_https_errors=True, **options)

    with serving(tmp_path, flags) as server:
        laptop = opened(f"{server.url}/class")
        choose(laptop, "Or this melody", "Twinkle")
        press(laptop, "Save the assignment")
        section(laptop, "Students")
        upload(laptop, listed, into="Or your platform's spreadsheet")
        laptop.get_by_text("30 students").wait_for()
        press(laptop, "Open for hand-ins")
        code = laptop.locator("code", has_text="/#").inner_text()
        unfold(laptop, "A link for each student")
        rows = download(laptop, "Download the links").path().read_text("utf-8-sig").splitlines()
        links = dict(row.split(",,") for row in rows[1:])
        slips = download(laptop, "Download codes to print").path().read_text("utf-8")
        assert slips.count("<svg") == len(links) == len(NAMES)
        section(laptop, "Table")
        upload(laptop, moodle_zip(tmp_path / "course.zip", sound), into="Your students' takes")
        laptop.get_by_text("Skipped in the last download: one file").wait_for()

        phone = opened(code, **PHONE)
        phone.get_by_label("Your first and last name").fill(BY_CODE.lower())
        phone.get_by_role("button", name="Start").dblclick()
        phone.get_by_role("button", name="Record", exact=True).click()
        phone.get_by_text(re.compile("^0:0[4-9]$")).wait_for()
        phone.get_by_role("button", name="Stop").click()
        other = opened(links[BY_LINK], **PHONE)
        other.locator("input[type=file]").set_input_files(sound)
        other.get_by_role("button", name="Hand in").dblclick()
        other.get_by_text("Take 1: handed in").wait_for()
        laptop.close()
        for each in [(own := psutil.Process(server.pid)), *own.children(recursive=True)]:
            each.kill()  # as a power cut would

    phone.get_by_role("button", name="Hand in").click()
    phone.get_by_text("it tries again by itself").wait_for()
    assert "Take 1" not in phone.inner_text("main") and fits(phone)

    with serving(tmp_path, flags) as server:
        phone.get_by_text("Take 1: handed in").wait_for()
        laptop = opened(f"{server.url}/class", script=HURRIED)
        laptop.get_by_text("28 of 30 have handed in. Reviews: 30 to check.").wait_for()
        questions = laptop.get_by_role("combobox", name="Who is Anna Lee")
        expect(laptop.get_by_text(re.compile(r"Reviewed \d+ of"))).to_have_count(0)
        for at, name in enumerate(("Anna Lee (2)", "Anna Lee")):
            click(questions.nth(at))
            laptop.get_by_role("option", name=name, exact=True).click()
        press(laptop, "Save the answers")
        laptop.get_by_text("30 of 30 have handed in").wait_for()
        # The same key thirty times would show no more than these four do.
        journal = Journal(tmp_path / "home" / "journal.sqlite")
        book = Book(all_assignments(journal)[0], journal)
        for row in book.rows()[1:-3]:
            book.finish(row.entry_id, row.seen, fingerprint(book.setup))
        press(laptop, "Check the next review")
        for n_done, name in enumerate((NAMES[0], *NAMES[-3:])):
            laptop.get_by_text(f"Left to check: {4 - n_done} of 30").wait_for()
            reviewed(laptop, f"{name} ·")
            if name in (BY_CODE, BY_LINK):
                laptop.keyboard.press("w")
                laptop.keyboard.type(f"For {name}.")
            laptop.keyboard.press("Control+Enter" if name in (BY_CODE, BY_LINK) else "f")
        with laptop.expect_download() as started:
            click(laptop.get_by_role("link", name="Download the finished pages for Moodle"))
        back = zipfile.ZipFile(io.BytesIO(started.value.path().read_bytes())).namelist()
        assert len(back) == 28 and "Anna Lee_101_assignsubmission_file_/review.html" in back
        other.reload()
        other.get_by_text("Your teacher's review will appear here.").wait_for()
        press(laptop, "Release 30 finished reviews")
        laptop.get_by_text("Reviews: 30 released.").wait_for()

        for page, name in ((phone, BY_CODE), (other, BY_LINK)):
            page.reload()
            page.get_by_role("button", name="Open my review").click()
            expect(page.locator(".teacher")).to_contain_text(f"For {name}.")
            assert [each for each in NAMES if each in page.content()] == [name] and fits(page)
        other.goto(code)
        other.get_by_label("Your first and last name").fill(BY_CODE)
        other.get_by_role("button", name="Start").click()
        other.get_by_text("Sing it").wait_for()
        assert not re.search("Take 1|Open my review", other.inner_text("main"))
