import io
import zipfile

from coach.audio.decoding import load_take
from tests.pages import review_shown, upload
from visualizers.playback import to_flac


def test_a_zip_is_the_music_and_the_review_says_which_side_was_used(new_page, singing):
    folder = singing.parent / "cases" / "as-saved" / "backing-guide-on-one-side"
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.write(folder / "backing.opus", "Song/SONG.OPUS")
    page = new_page().run()
    upload(page, "A backing track", "song.zip", file.getvalue())
    upload(
        page, "Audio or video file", "a.flac", to_flac(load_take(folder / "take.opus").span(0, 7))
    )
    assert "guide singer on its right side" in str(review_shown(page))
