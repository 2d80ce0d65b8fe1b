"""How a command has ended."""

from dataclasses import dataclass

from sandglass._text import to_text


@dataclass(frozen=True)
class Result:
    """A command's exit code and output."""

    returncode: int
    stdout_bytes: bytes
    stderr_bytes: bytes

    @property
    def stdout(self) -> str:
        return to_text(self.stdout_bytes)

    @property
    def stderr(self) -> str:
        return to_text(self.stderr_bytes)
