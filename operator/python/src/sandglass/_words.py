"""The words of an exec. What the user gives is only ever an argument of these scripts, and never part of them."""

import os
import re
from collections.abc import Mapping, Sequence

from sandglass._text import to_bytes

Word = str | bytes | os.PathLike[str]
Command = str | bytes | Sequence[Word]

_VARIABLE = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_IN_FOLDER = b'cd "$1" || exit 125; shift; exec "$@"'
_WITH_VARIABLES = b'while [ "$1" != -- ]; do export "$1"; shift; done; shift; exec "$@"'
# The x saves the newlines at a word's end.
_UNESCAPING = b'for _word do shift; _word=$(printf %bx "$_word"); set -- "$@" "${_word%x}"; done; exec "$@"'


def word_bytes(word: Word) -> bytes:
    if not isinstance(word, str | bytes | os.PathLike):
        raise TypeError(f"{word!r} cannot be an argument, a variable's value or a path; give a string")
    data = to_bytes(os.fspath(word))
    if b"\0" in data:
        raise ValueError(f"{word!r} has a NUL, which no argument, variable or path can hold; pass it as input")
    return data


def guest_path(path: Word) -> bytes:
    """With ./ a relative path has a folder, and cannot pass for an option."""
    data = word_bytes(path)
    if not data:
        raise ValueError("the path in the guest is empty; name a file or a folder")
    return data if data.startswith(b"/") else b"./" + data


def script(text: bytes, *arguments: bytes) -> list[bytes]:
    return [b"sh", b"-c", text, b"sh", *arguments]


def command_words(command: Command, cwd: Word | None = None, env: Mapping[str, Word] | None = None) -> list[bytes]:
    """A string is a line for the guest's shell, and a list is a program with its arguments."""
    if isinstance(command, str | bytes):
        words = [b"sh", b"-c", b"--", word_bytes(command)]
    elif not (words := [word_bytes(word) for word in command]):
        raise ValueError("the command is empty; name a program")
    if env:
        words = script(_WITH_VARIABLES, *(_assignment(name, value) for name, value in env.items()), b"--", *words)
    if cwd is not None:
        words = script(_IN_FOLDER, guest_path(cwd), *words)
    return words


def as_utf8(words: list[bytes]) -> list[bytes]:
    """The kubelet passes on nothing else, so any other word goes escaped, and the guest's shell restores it."""
    try:
        b" ".join(words).decode()
    except UnicodeDecodeError:
        escaped = (re.sub(rb"[\\\x80-\xff]", lambda byte: b"\\0%03o" % ord(byte[0]), word) for word in words)
        return script(_UNESCAPING, *escaped)
    return words


def _assignment(name: str, value: Word) -> bytes:
    if not _VARIABLE.fullmatch(name):
        raise ValueError(f"{name!r} cannot be a variable's name; use letters, digits and _, and no digit first")
    return name.encode() + b"=" + word_bytes(value)
