"""From a function's arguments to a native call."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

from . import _native
from ._answer import Answer
from ._tables import hand_over


def call(command: str, **keywords: Any) -> Answer:
    """Carry out a command. A keyword that is None keeps its default."""
    given = {name: value for name, value in keywords.items() if value is not None}
    if isinstance(given.get("samples"), Mapping):
        given["samples"] = {"column": list(given["samples"]), "leaf": list(given["samples"].values())}
    data, labels, samples = (_held(given, name) for name in ("data", "labels", "samples"))
    texts = [(name, _groups(value)) for name, value in given.items()]
    return Answer(_native.run(command, texts, data, labels, samples))


def _held(given: dict[str, Any], name: str) -> _native.Table | None:
    """Take a table out of the keywords, and leave a path there."""
    if name not in given or isinstance(given[name], str | os.PathLike):
        return None
    return hand_over(name, given.pop(name))


def _is_list(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes)


def _groups(value: Any) -> list[list[str]]:
    items = list(value) if _is_list(value) else [value]
    groups = items if all(_is_list(item) for item in items) else [items]
    return [[_text(item) for item in group] for group in groups]


def _text(value: Any) -> str:
    if isinstance(value, Answer):
        return str(value.model if value.command == "mend" else value.tree)
    if isinstance(value, os.PathLike | bytes):
        return os.fsdecode(value)
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value)
