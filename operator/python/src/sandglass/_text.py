"""Text and bytes. As in Python's file names, a byte that is not UTF-8 becomes a surrogate, and the same byte again."""


def to_text(data: bytes) -> str:
    return data.decode("utf-8", "surrogateescape")


def to_bytes(text: str | bytes) -> bytes:
    return text.encode("utf-8", "surrogateescape") if isinstance(text, str) else text


def printable(data: bytes) -> str:
    return data.decode("utf-8", "backslashreplace")
