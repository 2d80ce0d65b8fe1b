"""gVisor sandboxes on Kubernetes, each with its own wall clock."""

from sandglass._client import Client
from sandglass._clock import Clock, ClockControl
from sandglass._errors import CommandError, CommandTimeoutError, SandglassError
from sandglass._files import Files
from sandglass._options import SandboxOptions
from sandglass._pool import Pool
from sandglass._process import Process
from sandglass._result import Result
from sandglass._sandbox import Forks, Sandbox
from sandglass._snapshot import Snapshot

__all__ = [
    "Client",
    "Clock",
    "ClockControl",
    "CommandError",
    "CommandTimeoutError",
    "Files",
    "Forks",
    "Pool",
    "Process",
    "Result",
    "Sandbox",
    "SandboxOptions",
    "SandglassError",
    "Snapshot",
]
