"""Spreading looks over a Dask cluster. Workers only read; the survey has one writer."""

import itertools
import logging
import tempfile
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

from distributed import Client, Future, KilledWorker, WorkerPlugin, get_worker

from linepatrol.core.errors import InputError, LinepatrolError
from linepatrol.model.loading import Model
from linepatrol.photos.files import PhotoFile
from linepatrol.survey.pipeline.looking import Looks, Seen, look

log = logging.getLogger(__name__)

AHEAD = 8
"""Photos in hand for each thread of the cluster."""


class _Carried(WorkerPlugin):
    """Takes the model to every worker, also to those that join later."""

    def __init__(self, model: Model) -> None:
        self.version = version("linepatrol")
        with tempfile.TemporaryDirectory() as scratch:
            model.copy_files(home := Path(scratch))
            model.card.write(home)
            needed = (path for path in home.rglob("*") if path.suffix in (".json", ".onnx"))
            self.files = {path.relative_to(home).as_posix(): path.read_bytes() for path in needed}

    def setup(self, worker: Any) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            for name, content in self.files.items():
                (path := Path(scratch, name)).parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)
            self.model = Model(Path(scratch))


def _look(plugin: str, path: Path) -> Seen | PhotoFile:
    carried = get_worker().plugins[plugin]
    assert isinstance(carried, _Carried)
    if carried.version != (here := version("linepatrol")):
        raise LinepatrolError(f"A worker has linepatrol {here}, not {carried.version}.")
    return look(carried.model, (), path)


@contextmanager
def on_cluster(address: str, model: Model) -> Iterator[Looks]:
    """Gives the function that looks at photos on the workers."""
    try:
        client = Client(address, timeout=10)
    except (OSError, ValueError, RuntimeError, TypeError) as error:
        raise InputError(f"No Dask scheduler answers at {address}: {error}") from None

    def looks(paths: Sequence[Path]) -> Generator[Seen | PhotoFile]:
        waiting: deque[tuple[Path, Future[Seen | PhotoFile]]] = deque()
        rest, threads = iter(paths), 0
        for done in range(len(paths)):
            if done % 100 == 0 and not (threads := sum(client.nthreads().values())):
                log.warning("The cluster has no worker. Waiting for one.")
            for path in itertools.islice(rest, max(0, AHEAD * max(threads, 1) - len(waiting))):
                waiting.append((path, client.submit(_look, name, path, pure=False)))
            path, future = waiting.popleft()
            try:
                yield future.result()
            except KilledWorker:
                yield PhotoFile.unreadable(
                    path, "several workers died while they had it; run inspect again"
                )
            except LinepatrolError:
                raise
            except Exception as error:  # losing the scheduler raises several kinds
                raise LinepatrolError(
                    f"The cluster failed: {error!r}. Run inspect again."
                ) from error

    with client:
        name = f"linepatrol-{client.id}"
        try:
            client.register_plugin(_Carried(model), name)
        except Exception as error:  # whatever the worker raised
            raise LinepatrolError(f"A worker can't load the model: {error!r}") from error
        try:
            yield looks
        finally:
            if client.status == "running":
                client.unregister_worker_plugin(name)
