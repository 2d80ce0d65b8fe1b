"""Copies files and folders through a guest's own sh, cat and tar: only from inside can its filesystem be seen."""

import errno
import io
import os
import shutil
import tempfile
from pathlib import Path
from typing import IO, cast

from sandglass import _archives
from sandglass._errors import CommandTimeoutError, SandglassError
from sandglass._frames import Sink
from sandglass._guest import Guest
from sandglass._job import Feed, Job
from sandglass._resource import Resource
from sandglass._run import Output
from sandglass._text import printable, to_bytes, to_text
from sandglass._waiter import Waiter
from sandglass._words import Word, guest_path, script

_RECEIVE_FILE = b'mkdir -p "${1%/*}/" && cat > "$1"'
# The files get the guest's time and user, as if it had written them.
_RECEIVE_FOLDER = b'mkdir -p "$1" && cd "$1" && tar -x -m -o -f -'
_SEND_FILE = b'cat "$1"'
_SEND_EITHER = (
    b'if [ -d "$1" ]; then printf d && cd "$1" && tar -c -f - .; '
    b'elif [ -x "$1" ]; then printf x && cat "$1"; else printf f && cat "$1"; fi'
)


class Files:
    """A sandbox's files. Writing one makes its missing parents."""

    def __init__(self, waiter: Waiter, sandbox: Resource) -> None:
        self._waiter = waiter
        self._sandbox = sandbox

    def write_text(self, path: Word, text: str) -> None:
        self.write_bytes(path, to_bytes(text))

    def write_bytes(self, path: Word, data: bytes) -> None:
        view = memoryview(data)
        self._copy(_RECEIVE_FILE, path, feed=lambda stdin: stdin.write(view))

    def read_text(self, path: Word) -> str:
        return to_text(self.read_bytes(path))

    def read_bytes(self, path: Word) -> bytes:
        content = io.BytesIO()
        self._copy(_SEND_FILE, path, stdout=content.write)
        return content.getvalue()

    def upload(self, source: str | os.PathLike[str], target: Word) -> None:
        """Copies a file or a folder of any size to this path in the guest."""
        path = Path(source)
        if path.is_dir():
            self._copy(_RECEIVE_FOLDER, target, feed=lambda stdin: _archives.pack(path, cast(IO[bytes], stdin)))
            return
        # Opened first, so that a file that cannot be read leaves the guest's alone.
        with path.open("rb") as content:
            receive = _RECEIVE_FILE + (b' && chmod +x "$1"' if path.stat().st_mode & 0o100 else b"")
            self._copy(receive, target, feed=lambda stdin: shutil.copyfileobj(content, stdin))

    def download(self, source: Word, target: str | os.PathLike[str]) -> None:
        """Copies a file or a folder of any size to this path, which is touched only once the whole copy has arrived.

        A file replaces the target, and a folder needs a new or empty one. Nothing is written outside the target.
        """
        path = Path(target)
        path.parent.mkdir(parents=True, exist_ok=True)
        # Beside the target, since /tmp may be in memory.
        with tempfile.TemporaryFile(dir=path if path.is_dir() else path.parent) as spool:
            self._copy(_SEND_EITHER, source, stdout=spool.write)
            spool.seek(0)
            if (mark := spool.read(1)) == b"d":
                _archives.unpack(spool, path)
            elif path.is_dir():
                raise IsADirectoryError(errno.EISDIR, "The target is a folder; name the file to write", os.fspath(path))
            else:
                # It may be a link that an earlier download has made.
                path.unlink(missing_ok=True)
                path.touch(0o777 if mark == b"x" else 0o666)
                with path.open("wb") as file:
                    shutil.copyfileobj(spool, file)

    def _copy(self, how: bytes, path: Word, *, feed: Feed | None = None, stdout: Sink = len) -> None:
        where = guest_path(path)
        what = f"the copy of {printable(where)} in {self._sandbox}"
        stderr = Output()
        timeout = self._waiter.timeout
        guest = Guest(self._waiter, self._sandbox, None)
        job = Job(guest, script(how, where), stdout, stderr.write, has_input=feed is not None, timeout=timeout)
        try:
            code = job.finish(feed)
        except CommandTimeoutError:
            raise SandglassError(
                "Timeout", f"{what} did not end within {timeout:g} s; give the Client a longer timeout if it needs one"
            ) from None
        if code != 0:
            raise SandglassError("CopyFailed", f"{what} ended with the code {code}: {stderr.ending()}")
