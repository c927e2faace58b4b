"""Whose name goes on a decision when none is given."""

import getpass
from contextlib import suppress


def user_name() -> str:
    with suppress(KeyError, OSError):
        return getpass.getuser()
    return "reviewer"
