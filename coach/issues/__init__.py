"""The issues. Each is the module `CATEGORY/ID.py` here, which defines `ISSUE`; none is listed."""

import re
from importlib import import_module
from pkgutil import iter_modules

from coach.issues.definition import Issue
from coach.taxonomy import Category

CATEGORY_OF = {
    module.name: category
    for category in Category
    for module in iter_modules(import_module(f"{__name__}.{category.lower()}").__path__)
}
ISSUES: dict[str, Issue] = {
    issue: import_module(f"{__name__}.{category.lower()}.{issue}").ISSUE
    for issue, category in CATEGORY_OF.items()
}


def issue_named(name: str) -> str | None:
    """An issue's id, however it is spaced or cased."""
    issue = re.sub(r"[\s-]+", "_", name.strip().lower())
    return issue if issue in ISSUES else None
