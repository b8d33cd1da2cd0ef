"""The installed package beside the program and the manual of this checkout."""

import json
import re
import runpy
import shutil
import subprocess
from pathlib import Path

import gltm
import pandas
import polars
import pytest

ROOT = Path(__file__).parents[3]
CALLS = json.loads((ROOT / "tests/hosts/calls.json").read_text())


def flags(keywords):
    for name, value in keywords.items():
        flag = "--" + name.replace("_", "-")
        for one in value if isinstance(value, list) else [value]:
            yield flag if one is True else f"{flag}={one}"


def comparable(value):
    """Without the messages, which name flags or keywords."""
    if isinstance(value, dict):
        return {key: comparable(one) for key, one in value.items() if key != "message"}
    if isinstance(value, list):
        return [comparable(one) for one in value]
    return value


@pytest.mark.parametrize("call", CALLS, ids=lambda call: f"{call['command']}-{call['data']}")
def test_every_command_gives_the_programs_json(call, monkeypatch):
    monkeypatch.chdir(ROOT / "docs/examples")
    paths = [call["data"]] if call["data"] else []
    command = ["gltm", call["command"], *paths, *flags(call["keywords"]), "--json"]
    expected = comparable(json.loads(subprocess.run(command, capture_output=True, check=True).stdout))
    for read in [str, pandas.read_csv, lambda path: polars.read_csv(path, null_values="NA")]:
        answer = getattr(gltm, call["command"])(*map(read, paths), **call["keywords"])
        assert comparable(answer.to_dict()) == expected
        assert not re.search(r"--[a-z]", repr(answer))
        assert answer.tables


def test_the_tutorial_runs(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "docs/examples", tmp_path / "docs/examples")
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text("utf-8"), re.DOTALL)
    Path("tutorial.py").write_text("".join(blocks), "utf-8")
    runpy.run_path("tutorial.py")
    assert "<svg" in Path("report.html").read_text("utf-8")
