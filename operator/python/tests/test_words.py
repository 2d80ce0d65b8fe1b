"""The scripts around a command, run by this machine's sh."""

import os
import subprocess
from pathlib import Path
from typing import Any

import pytest

from sandglass._words import as_utf8, command_words


@pytest.mark.parametrize("text", ["--", "-n", "a 'b' \"c\" $(d) `e` * \\n\\0101 %s =\n\n", "☃", "\udcff7\\\n"])
def test_text_stays_text_and_travels_as_utf8(tmp_path: Path, text: str) -> None:
    (tmp_path / text).mkdir()
    show = ["sh", "-c", 'printf "%s\\0" "${PWD##*/}" "$A" "$@"', "sh"]

    words = as_utf8(command_words([*show, text, ""], cwd=text, env={"A": text}))

    printed = subprocess.check_output([word.decode() for word in words], cwd=tmp_path)
    assert printed.split(b"\0")[:-1] == [os.fsencode(text)] * 3 + [b""]


def test_plain_list_needs_no_shell() -> None:
    assert as_utf8(command_words(["program", Path("/a b")], env={})) == [b"program", b"/a b"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"command": []}, "is empty"),
        ({"command": ["a\0"]}, "has a NUL"),
        ({"command": ["sleep", 1]}, "give a string"),
        ({"command": "true", "cwd": ""}, "is empty"),
        ({"command": "true", "env": {"A=B": ""}}, "cannot be a variable's name"),
    ],
)
def test_what_no_command_can_hold_is_refused(arguments: dict[str, Any], words: str) -> None:
    with pytest.raises((TypeError, ValueError), match=words):
        command_words(**arguments)
