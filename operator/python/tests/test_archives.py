import io
import tarfile
from pathlib import Path

import pytest

from sandglass import SandglassError
from sandglass._archives import unpack

FILE, LINK, HARD_LINK, FIFO = tarfile.REGTYPE, tarfile.SYMTYPE, tarfile.LNKTYPE, tarfile.FIFOTYPE


def archive(*entries: tuple[bytes, str, str]) -> io.BytesIO:
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode="w") as tar:
        for kind, name, target in entries:
            entry = tarfile.TarInfo(name)
            entry.type, entry.linkname, entry.mode = kind, target, 0o4777
            tar.addfile(entry)
    stream.seek(0)
    return stream


def names(folder: Path) -> list[str]:
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*"))


@pytest.mark.parametrize(
    "entry", [(FILE, "../out", ""), (FILE, "{}/out", ""), (FILE, "a/../../out", ""), (HARD_LINK, "a", "../out")]
)
def test_name_outside_the_folder_is_refused(tmp_path: Path, entry: tuple[bytes, str, str]) -> None:
    with pytest.raises(SandglassError, match="not inside the folder"):
        unpack(archive((entry[0], entry[1].format(tmp_path), entry[2])), tmp_path / "copy")
    assert names(tmp_path) == ["copy"]


def test_only_links_that_stay_inside_are_made(tmp_path: Path) -> None:
    entries = [(LINK, "up", ".."), (LINK, "absolute", str(tmp_path)), (LINK, "a/top", ".."), (LINK, "a/via", "top/..")]

    unpack(archive(*entries, (FILE, "up/file", ""), (HARD_LINK, "same", "up/file"), (FIFO, "fifo", "")), tmp_path / "c")

    assert names(tmp_path) == ["c", "c/a", "c/a/top", "c/same", "c/up", "c/up/file"]
    assert (tmp_path / "c/same").stat().st_mode & 0o7100 == 0o100


def test_folder_must_be_empty(tmp_path: Path) -> None:
    (tmp_path / "mine").touch()
    with pytest.raises(OSError, match="name a new or empty one"):
        unpack(archive((FILE, "mine", "")), tmp_path)


def test_other_data_is_no_archive(tmp_path: Path) -> None:
    with pytest.raises(SandglassError, match="no archive"):
        unpack(io.BytesIO(b"x" * 1024), tmp_path)
