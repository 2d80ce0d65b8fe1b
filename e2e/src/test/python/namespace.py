"""The test's namespace as kubectl sees it."""

import subprocess
import time
from collections.abc import Callable

PATIENCE = 180


def kubectl(*arguments: str) -> str:
    return subprocess.run(["kubectl", *arguments], check=True, stdout=subprocess.PIPE, text=True).stdout


def names(kinds: str) -> list[str]:
    return kubectl("get", kinds, "--output=name").split()


def leftovers() -> list[str]:
    return names("sbx,sandboxpools,sandboxsnapshots,sandboxclocks,pods")


def eventually(condition: Callable[[], object], explanation: Callable[[], object] = str) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, explanation()
        time.sleep(0.3)
