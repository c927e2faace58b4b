"""An inspection in a process of its own, so that the page stays quick."""

import multiprocessing
import os
import threading
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.synchronize import Event
from typing import Any

from linepatrol.core.errors import LinepatrolError
from linepatrol.core.progress import Progress


class Job:
    """`settings` are those of `inspect`. `state` is what the page shows."""

    def __init__(self, settings: dict[str, Any]) -> None:
        self.state = {"running": True, "stage": "Finding photos", "done": 0, "total": 0}
        context = multiprocessing.get_context("spawn")
        self._stop, (ours, theirs) = context.Event(), context.Pipe(duplex=False)
        self._process = context.Process(target=_inspect, args=(settings, theirs, self._stop))
        self._process.start()
        theirs.close()
        self._listener = threading.Thread(target=self._listen, args=(ours,), daemon=True)
        self._listener.start()

    def cancel(self) -> None:
        self._stop.set()

    def wait(self) -> None:
        self._listener.join()

    def _listen(self, pipe: Connection) -> None:
        with pipe, suppress(EOFError):
            while True:
                self.state = self.state | pipe.recv()
        self._process.join()
        crash = {"error": "The inspection stopped unexpectedly. Start it again to go on."}
        self.state = (crash if self._process.exitcode else {}) | self.state | {"running": False}


def _inspect(settings: dict[str, Any], pipe: Connection, stop: Event) -> None:
    from linepatrol.api.inspect import inspect

    def report(progress: Progress) -> None:
        pipe.send(
            {"stage": progress.stage.capitalize(), "done": progress.done, "total": progress.total}
        )
        if stop.is_set():
            raise KeyboardInterrupt

    if hasattr(os, "nice"):
        os.nice(3)
    try:
        survey = inspect(**settings, on_progress=report)
        pipe.send({"end": f"Inspected {survey.inspected} of {survey.photos} photos."})
    except KeyboardInterrupt:
        pipe.send({"end": "Cancelled. Start it again to go on from here."})
    except BrokenPipeError:
        pass  # the server has gone
    except (LinepatrolError, OSError) as error:
        pipe.send({"error": str(error)})
