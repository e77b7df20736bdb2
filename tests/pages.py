"""What a user does to an `AppTest`."""

import json


def button(page, label):
    return next(each for each in page.button if each.label == label)


def field(page, label):
    return next(each for each in page.text_input if each.label == label)


def upload(page, label, name, data):
    return next(each for each in page.file_uploader if each.label == label).upload(name, data).run()


def review_shown(page):
    """What the timeline is given to draw, if it is on the page."""
    given = (json.loads(each.proto.json) for each in page.get("bidi_component"))
    return next((each["view"] for each in given if "view" in each), None)


def said(page):
    return "\n".join(each.value for each in (*page.error, *page.warning, *page.text))
