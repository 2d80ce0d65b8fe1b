"""Runs tasks on a pool until it is ended. Each prints a line once its command runs, and never ends by itself.

Usage: batch.py THREADS ABANDON_AFTER [snapshot]
"""

import os
import signal
import sys

from sandglass import Client, Pool, Sandbox


def task(box: Sandbox, _: int) -> None:
    with box.exec("echo running; sleep 100000") as process:
        os.write(sys.stdout.fileno(), process.stdout.readline())
        process.wait()


# A process that is started in the background ignores Ctrl-C.
signal.signal(signal.SIGINT, signal.default_int_handler)
threads = int(sys.argv[1])
client = Client(abandon_after=int(sys.argv[2]))
beside = Sandbox(client=client)
if sys.argv[3:] == ["snapshot"]:
    beside.snapshot()
with Pool(size=threads, warm=0, client=client) as pool:
    # One more, so that a lease waits for a slot.
    pool.map(task, range(200), workers=threads + 1)
