"""Runs a command to its end, and collects its output."""

from sandglass._errors import CommandError, CommandTimeoutError, SandglassError
from sandglass._guest import Guest
from sandglass._job import Job
from sandglass._result import Result
from sandglass._text import printable, to_text

_OUTPUT_LIMIT = 16 << 20
_QUOTED_BYTES = 2000


class Output:
    """A guest can write without end, and this machine's memory cannot hold that."""

    def __init__(self) -> None:
        self._data = bytearray()

    def write(self, data: bytes) -> None:
        if len(self._data) + len(data) > _OUTPUT_LIMIT:
            raise SandglassError(
                "OutputTooLarge",
                f"the command has written more than {_OUTPUT_LIMIT >> 20} MiB, and has been killed; "
                "read it as a stream with exec, or send it to a file and download that",
            )
        self._data += data

    def value(self) -> bytes:
        return bytes(self._data)

    def ending(self) -> str:
        """For a message."""
        return printable(self.value()[-_QUOTED_BYTES:]).strip()


def run(guest: Guest, words: list[bytes], stdin: bytes | None, timeout: float | None, check: bool) -> Result:
    stdout, stderr = Output(), Output()
    job = Job(guest, words, stdout.write, stderr.write, has_input=bool(stdin), timeout=timeout)
    try:
        code = job.finish((lambda stream: stream.write(stdin)) if stdin else None)
    except CommandTimeoutError as error:
        raise CommandTimeoutError(error.message, to_text(stdout.value()), to_text(stderr.value())) from None
    result = Result(code, stdout.value(), stderr.value())
    if check and code != 0:
        said = stderr.ending() or "it wrote nothing to stderr"
        raise CommandError(f"the command in {guest.sandbox} ended with the code {code}: {said}", result)
    return result
