import filecmp
import hashlib
import os
import subprocess
import sys
from pathlib import Path

import pytest

from sandglass import Sandbox, SandglassError

AWKWARD = os.fsdecode(b'-it\'s "a" $(name) \\n caf\xe9\nline')

# Prints the process's peak in KiB, and how far the copies have raised it. That of getrusage includes the parent's.
ROUND_TRIP = """
import pathlib, re, shutil, sys
from sandglass import Sandbox

def peak():
    return int(re.search(r"VmHWM:\\s*(\\d+)", pathlib.Path("/proc/self/status").read_text())[1])

box = Sandbox.attach(sys.argv[1])
box.files.write_text("/warm-up", "x")
before = peak()
box.files.upload("sent/data", "/large/data")
box.files.download("/large/data", "file")
box.files.upload("sent", "/large")
box.files.download("/large", "folder")
with box.exec(["cat", "/large/data"]) as process, open("stream", "wb") as file:
    shutil.copyfileobj(process.stdout, file)
print(before, peak() - before)
"""


def test_text_and_bytes_come_back_unchanged(box: Sandbox) -> None:
    box.files.write_bytes(AWKWARD, bytes(range(256)))
    box.files.write_text("/new/folder/text", "grüße\r\n")
    box.files.write_text("/empty", "")

    assert box.files.read_bytes(AWKWARD) == bytes(range(256))
    assert box.files.read_text("/new/folder/text") == "grüße\r\n"
    assert box.files.read_bytes("/empty") == b""


def test_folder_keeps_names_links_and_programs_and_gets_the_guests_date(box: Sandbox, tmp_path: Path) -> None:
    source, copy = tmp_path / "source", tmp_path / "copy"
    (source / AWKWARD / "empty").mkdir(parents=True)
    (source / AWKWARD / ("long" * 50)).write_bytes(b"\0\xff")
    (source / "program").write_text("#!/bin/sh\necho ran")
    (source / "program").chmod(0o700)
    (source / "link").symlink_to("program")
    target = f"/tmp/{AWKWARD}"

    box.files.upload(source, target)
    assert box.run("./link; date -u -r program +%Y", cwd=target, check=True).stdout == "ran\n2001\n"
    box.files.download(target, copy)

    assert subprocess.run(["diff", "--recursive", "--no-dereference", source, copy]).returncode == 0
    assert os.access(copy / "program", os.X_OK)
    for name, is_program in (("program", True), (f"{AWKWARD}/{'long' * 50}", False)):
        box.files.download(f"{target}/{name}", tmp_path / "alone")
        assert os.access(tmp_path / "alone", os.X_OK) == is_program


def test_failed_copy_names_its_cause_and_leaves_the_target(box: Sandbox, tmp_path: Path) -> None:
    target = tmp_path / "target"
    target.write_text("mine")

    with pytest.raises(SandglassError, match=r"/missing.*No such file") as failure:
        box.files.download("/missing", target)
    with pytest.raises(SandglassError, match="/bin/busybox"):
        box.files.write_bytes("/bin/busybox/below", bytes(32 << 20))
    with pytest.raises(IsADirectoryError):
        box.files.download("/etc/passwd", tmp_path)

    assert failure.value.reason == "CopyFailed"
    assert target.read_text() == "mine"


@pytest.mark.parametrize("megabytes", [24, pytest.param(200, marks=pytest.mark.slow)])
def test_large_file_goes_in_and_out_in_constant_memory(box: Sandbox, tmp_path: Path, megabytes: int) -> None:
    sent = tmp_path / "sent" / "data"
    sent.parent.mkdir()
    sent.write_bytes(data := os.urandom(megabytes * 1_000_000))

    printed = subprocess.check_output([sys.executable, "-c", ROUND_TRIP, box.name], cwd=tmp_path, text=True)

    before, growth = map(int, printed.split())
    print(f"{megabytes} MB raised the peak of {before} KiB by {growth} KiB")
    assert growth < 16 << 10
    assert box.run("sha256sum /large/data; rm -r /large").stdout.split()[0] == hashlib.sha256(data).hexdigest()
    for copy in ("file", "folder/data", "stream"):
        assert filecmp.cmp(sent, tmp_path / copy, shallow=False)
