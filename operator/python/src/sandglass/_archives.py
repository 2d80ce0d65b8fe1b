"""Folders as tar streams. They carry contents, symbolic links and whether a file is executable."""

import errno
import logging
import os
import shutil
import tarfile
from pathlib import Path, PurePath
from typing import IO

from sandglass._errors import SandglassError

_log = logging.getLogger("sandglass")


def pack(folder: Path, target: IO[bytes]) -> None:
    with tarfile.open(fileobj=target, mode="w|", format=tarfile.GNU_FORMAT, encoding="utf-8") as archive:
        for child in sorted(folder.iterdir()):
            archive.add(child, child.name, filter=_portable)


def _portable(entry: tarfile.TarInfo) -> tarfile.TarInfo | None:
    if entry.isdev():
        _log.warning("Left out %r, which is no file, folder or link", entry.name)
        return None
    entry.mode = 0o755 if entry.isdir() or entry.mode & 0o100 else 0o644
    return entry


def unpack(source: IO[bytes], folder: Path) -> None:
    """Unpacks what a guest has sent, which may be anything.

    The folder begins empty and links are made last, so nothing is ever written through one. Not every Python 3.10 and
    3.11 has tarfile's own filter.
    """
    folder.mkdir(parents=True, exist_ok=True)
    if any(folder.iterdir()):
        raise OSError(errno.ENOTEMPTY, "The folder is not empty; name a new or empty one", os.fspath(folder))
    links: dict[PurePath, PurePath] = {}
    try:
        with tarfile.open(fileobj=source, mode="r|", encoding="utf-8") as archive:
            for entry in archive:
                name = _inside(entry.name)
                (folder / (name if entry.isdir() else name.parent)).mkdir(parents=True, exist_ok=True)
                if entry.issym():
                    links[name] = PurePath(entry.linkname)
                elif not entry.isdir():
                    _unpack_file(archive, entry, folder, folder / name)
    except tarfile.TarError as error:
        raise SandglassError("CopyFailed", f"the guest's tar has sent no archive ({error}); check its image") from error
    for name, target in links.items():
        if _stays_inside(name, target):
            (folder / name).symlink_to(target)
        else:
            _log.warning("Left out the link %r, which may lead out of %s", os.fspath(name), folder)


def _unpack_file(archive: tarfile.TarFile, entry: tarfile.TarInfo, folder: Path, path: Path) -> None:
    if entry.islnk() and (original := folder / _inside(entry.linkname)).is_file():
        path.hardlink_to(original)
    elif entry.isfile() and (content := archive.extractfile(entry)):
        path.touch(0o777 if entry.mode & 0o100 else 0o666)
        with path.open("wb") as file:
            shutil.copyfileobj(content, file)
    else:
        _log.warning("Left out %r, which is no file, folder or link", entry.name)


def _inside(name: str) -> PurePath:
    path = PurePath(name)
    if path.anchor or ".." in path.parts:
        raise SandglassError("CopyFailed", f"the guest has sent the name {name!r}, which is not inside the folder")
    return path


def _stays_inside(link: PurePath, target: PurePath) -> bool:
    """A .. after a name is not trusted, since that name may be another link, from whose target it would go up."""
    ups = target.parts.count("..")
    return not target.anchor and ups < len(link.parts) and ".." not in target.parts[ups:]
