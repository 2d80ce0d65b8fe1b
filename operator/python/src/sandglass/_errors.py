"""What the client raises."""

from sandglass._result import Result


class SandglassError(Exception):
    """The message gives the cause and what to do. `reason` is for programs: the resource's own, if it has one."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(reason, message)
        self.reason = reason
        self.message = message

    def __str__(self) -> str:
        return self.message


class CommandError(SandglassError):
    """A command that ran with `check=True` has an exit code other than 0."""

    def __init__(self, message: str, result: Result) -> None:
        super().__init__("CommandFailed", message)
        # Pickle calls the constructor with these.
        self.args = (message, result)
        self.result = result


class CommandTimeoutError(SandglassError):
    """A command has outlasted its timeout. After `run`, this holds what it had written."""

    def __init__(self, message: str, stdout: str = "", stderr: str = "") -> None:
        super().__init__("Timeout", message)
        self.args = (message, stdout, stderr)
        self.stdout = stdout
        self.stderr = stderr
