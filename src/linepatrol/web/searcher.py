"""Searches by example in a thread, so that decisions go on being saved meanwhile."""

import logging
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from linepatrol.api.review import OpenSurvey
from linepatrol.core.errors import LinepatrolError
from linepatrol.core.progress import Progress
from linepatrol.web.answers import for_the_page

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Wish:
    """The findings to `keep` are on show."""

    label: str
    keep: Sequence[int] = ()
    download: bool = False


@dataclass(frozen=True)
class SearchState:
    """What the page shows. `said` is the outcome, or the error, which may name `fields`."""

    label: str
    state: Literal["running", "finished", "cancelled", "failed"] = "running"
    stage: str = "starting"
    done: float = 0
    total: float = 0
    said: str = ""
    fields: Sequence[str] = ()


class _Cancelled(Exception):
    pass


class Searcher:
    """One search at a time. Of those that are asked for meanwhile, the last follows it."""

    def __init__(self, survey: OpenSurvey, on_end: Callable[[], None]) -> None:
        self.state: SearchState | None = None
        self._survey, self._on_end = survey, on_end
        self._next: Wish | None = None
        self._thread: threading.Thread | None = None
        self._lock, self._stop = threading.Lock(), threading.Event()

    def start(self, wish: Wish) -> None:
        with self._lock:
            self._next = wish
            if not self.state or self.state.state != "running":
                self.state = SearchState(wish.label)
                self._thread = threading.Thread(target=self._work, daemon=True)
                self._thread.start()

    def cancel(self) -> None:
        """It returns once the photo in hand is done."""
        with self._lock:
            self._next, thread = None, self._thread
            self._stop.set()
        if thread:
            thread.join()
        self._stop.clear()

    def _work(self) -> None:
        end = self.state and replace(self.state, state="cancelled")
        while True:
            with self._lock:
                wish, self._next = self._next, None
                if not wish:
                    self.state = end
                    break
            end = self._search(wish)
        self._on_end()

    def _search(self, wish: Wish) -> SearchState:
        from linepatrol.api.review.searching import find_more  # it would slow the page's start

        def report(progress: Progress) -> None:
            if self._stop.is_set():
                raise _Cancelled
            at = progress.stage, progress.done, progress.total
            self.state = SearchState(wish.label, "running", *at)

        try:
            searched = find_more(
                self._survey, wish.label, keep=wish.keep, download=wish.download, on_progress=report
            )
        except _Cancelled:
            return SearchState(wish.label, "cancelled")
        except LinepatrolError as error:
            said = for_the_page(str(error))
            return SearchState(wish.label, "failed", said=said, fields=error.parameters)
        except Exception as error:  # or the page would wait for ever
            log.exception("The search failed.")
            return SearchState(wish.label, "failed", said=f"The search failed: {error}")
        return SearchState(wish.label, "finished", said=str(searched))
