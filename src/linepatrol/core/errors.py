"""The errors that users see without a traceback."""


class LinepatrolError(Exception):
    """The job failed, for a reason that the message gives."""

    exit_code = 1


class InputError(LinepatrolError):
    """A file, folder or setting that the user gave cannot be used."""

    exit_code = 2


class PhotoError(InputError):
    """One photo cannot be read. `reason` says why, without naming the file."""

    def __init__(self, name: str, reason: str) -> None:
        super().__init__(name, reason)
        self.name = name
        self.reason = reason

    def __str__(self) -> str:
        return f"{self.name}: {self.reason}"
