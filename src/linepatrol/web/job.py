"""An inspection in a process of its own, so that the page stays quick."""

import logging
import multiprocessing
import os
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from multiprocessing.connection import Connection
from multiprocessing.synchronize import Event
from typing import Any, Literal

from linepatrol.core.errors import LinepatrolError
from linepatrol.core.progress import Progress
from linepatrol.web.answers import for_the_page

Arguments = dict[str, Any]
"""For `inspect`."""


@dataclass(frozen=True)
class JobState:
    """What the page shows. `notes` are the run's remarks, and `fields` those its `error` names."""

    state: Literal["running", "cancelling", "finished", "cancelled", "failed"] = "running"
    stage: str = "starting"
    done: float = 0
    total: float = 0
    notes: list[str] = field(default_factory=list)
    error: str = ""
    fields: list[str] = field(default_factory=list)


class Job:
    """Makes the `calls` in turn, and then calls `on_end`."""

    def __init__(self, calls: Sequence[Arguments], on_end: Callable[[], None]) -> None:
        self._state, self._on_end = JobState(), on_end
        context = multiprocessing.get_context("spawn")
        self._stop, (ours, theirs) = context.Event(), context.Pipe(duplex=False)
        self._process = context.Process(target=_inspect, args=(calls, theirs, self._stop))
        self._process.start()
        theirs.close()
        self._listener = threading.Thread(target=self._listen, args=(ours,), daemon=True)
        self._listener.start()

    @property
    def is_running(self) -> bool:
        return self._state.state == "running"

    @property
    def state(self) -> JobState:
        is_cancelling = self.is_running and self._stop.is_set()
        return replace(self._state, state="cancelling") if is_cancelling else self._state

    def cancel(self) -> None:
        self._stop.set()

    def wait(self) -> None:
        self._listener.join()

    def _listen(self, pipe: Connection) -> None:
        crash = "The inspection stopped unexpectedly. What it had done is kept."
        end: dict[str, Any] = {"state": "failed", "error": crash}
        with pipe, suppress(EOFError, OSError):
            while True:
                message = pipe.recv()
                if isinstance(message, str):
                    self._state = replace(self._state, notes=[*self._state.notes, message])
                elif "state" in message:
                    end = message
                else:
                    self._state = replace(self._state, **message)
        self._process.join()  # until then it holds the survey's lock
        self._state = replace(self._state, **end)
        self._on_end()


class _Notes(logging.Handler):
    def __init__(self, pipe: Connection) -> None:
        super().__init__()
        self.pipe = pipe

    def emit(self, record: logging.LogRecord) -> None:
        with suppress(OSError):
            self.pipe.send(for_the_page(record.getMessage()))


def _inspect(calls: Sequence[Arguments], pipe: Connection, stop: Event) -> None:
    def report(progress: Progress) -> None:
        pipe.send({"stage": progress.stage, "done": progress.done, "total": progress.total})
        if stop.is_set():
            raise KeyboardInterrupt

    if hasattr(os, "nice"):
        os.nice(3)
    (log := logging.getLogger("linepatrol")).setLevel(logging.INFO)
    log.addHandler(_Notes(pipe))
    with suppress(BrokenPipeError):  # the server has gone
        try:
            from linepatrol.api.surveys.inspect import inspect

            for arguments in calls:
                inspect(**arguments, on_progress=report)
            pipe.send({"state": "finished"})
        except KeyboardInterrupt:
            pipe.send({"state": "cancelled"})
        except (LinepatrolError, OSError) as error:
            fields = error.parameters if isinstance(error, LinepatrolError) else []
            pipe.send({"state": "failed", "error": for_the_page(str(error)), "fields": fields})
