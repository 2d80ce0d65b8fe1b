"""A sandbox's saved files or memory."""

from sandglass._handle import Handle
from sandglass._resource import SNAPSHOT


class Snapshot(Handle):
    """Comes from `Sandbox.snapshot` or `attach`. Unless it is kept, it lasts until it is closed or the program ends."""

    _kind = SNAPSHOT
