"""How the scripts are linked, and that they are typed as Python sends."""

import pytest

from tests.web.script_types import declarations
from visualizers.scripts import linked
from visualizers.shapes import Card, check


def test_the_scripts_types_are_those_of_the_python():
    stale = [path for path, text in declarations().items() if path.read_text("utf-8") != text]
    assert not stale, "run: python -m tests.web.script_types"


def test_data_that_a_script_does_not_expect_fails_a_test():
    card = {"category": None, "regions": [], "text": "", "heading": "", "severity": None}
    check(Card, card | {"exercise": None, "pattern": "high_notes"})
    with pytest.raises(UserWarning, match="exercise: Field required; pattern: Input should be"):
        check(Card, card | {"pattern": "tuesdays"})


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ('import * as all from "./other.js";', "cannot be linked"),
        ("export let count = 0;", "cannot be linked"),
        ('import { b } from "./other.js";\nexport const a = b;', "cycle"),
    ],
)
def test_a_module_that_would_run_otherwise_once_linked_is_refused(source, cause, tmp_path):
    (tmp_path / "entry.js").write_text(source)
    (tmp_path / "other.js").write_text('import { a } from "./entry.js";\nexport const b = a;')
    with pytest.raises(ValueError, match=cause):
        linked(tmp_path / "entry.js")
