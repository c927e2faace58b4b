from types import SimpleNamespace

from linepatrol.cli import console
from linepatrol.core.progress import Progress


def test_the_time_left_starts_afresh_with_each_pass(monkeypatch, capsys):
    clock = iter(range(0, 1000, 60))
    monkeypatch.setattr(console, "time", SimpleNamespace(monotonic=lambda: next(clock)))
    with console.progress_bar() as show:
        for done in (1, 2, 3, 4, 1, 2):
            show(Progress("stressing", done, 4))
    assert capsys.readouterr().err.splitlines()[-1] == "Stressing 50%: 2 of 4, 0:02:00 left"
