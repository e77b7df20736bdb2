"""What lasts for one page, until it is reloaded. Nothing else touches `st.session_state`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import streamlit as st

T = TypeVar("T")


def kept(name: str, make: Callable[[], T]) -> T:
    if name not in st.session_state:
        st.session_state[name] = make()
    found: T = st.session_state[name]
    return found


def page_state(kind: type[T]) -> T:
    """This page's one `kind`."""
    return kept(f"{kind.__module__}.{kind.__qualname__}", kind)


@dataclass(frozen=True)
class Once(Generic[T]):
    """What a callback, which cannot draw, leaves for the page to show one time."""

    name: str

    def put(self, value: T) -> None:
        st.session_state[f"once {self.name}"] = value

    def take(self) -> T | None:
        found: T | None = st.session_state.pop(f"once {self.name}", None)
        return found

    @property
    def is_waiting(self) -> bool:
        return f"once {self.name}" in st.session_state


def widget_value(key: str, empty: T) -> T:
    """`empty` stands for a widget that is not on the page, or has no value."""
    found: T | None = st.session_state.get(key)
    return empty if found is None else found


def set_widget(key: str, value: object) -> None:
    """In a callback, or before the widget is drawn."""
    st.session_state[key] = value


def showing(key: str, value: object, on_change: Callable[[Any], None]) -> dict[str, Any]:
    """Arguments for a widget that shows `value`, and hands over the one that the user chooses."""
    set_widget(key, value)
    return {"key": key, "on_change": lambda: on_change(st.session_state[key])}


def clear_page(*, but: str) -> None:
    for key in set(st.session_state) - {but}:
        del st.session_state[key]
