import errno
import os
from unittest.mock import Mock

import pytest

from app.outputs import write_output
from coach import CoachError


def test_a_failed_write_leaves_the_last_report_and_no_scrap(tmp_path, monkeypatch):
    (report := tmp_path / "report.html").write_text("last week's")
    monkeypatch.setattr(os, "fsync", Mock(side_effect=OSError(errno.ENOSPC, "No space left")))
    with pytest.raises(CoachError, match="could not be written: No space left"):
        write_output(report, b"today's", 0, 1)
    assert (report.read_text(), list(tmp_path.iterdir())) == ("last week's", [report])


@pytest.mark.skipif(os.name != "posix", reason="links and modes")
def test_a_report_keeps_its_link_and_stays_private(tmp_path):
    (report := tmp_path / f"{'long' * 62}.html").touch(0o600)
    (link := tmp_path / "latest.html").symlink_to(report)
    write_output(link, b"today's", 0, 1)
    assert (link.is_symlink(), report.read_text()) == (True, "today's")
    assert report.stat().st_mode & 0o777 == 0o600
