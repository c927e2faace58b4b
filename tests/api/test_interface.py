import inspect
import subprocess
import sys

import pytest

import linepatrol
from linepatrol.cli.console import as_flag
from linepatrol.core.errors import reworded

VERBS = [name for name in linepatrol.__all__ if name[0].islower()]


@pytest.mark.parametrize("name", VERBS)
def test_every_verb_is_a_function_with_an_example(name):
    assert inspect.isfunction(verb := getattr(linepatrol, name))
    assert "Example" in verb.__doc__ or ">>>" in verb.__doc__


def test_the_commands_load_nothing_heavy_before_they_run():
    script = "import sys, linepatrol.cli.main; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"numpy", "pydantic", "PIL", "sqlalchemy", "onnxruntime"} & set(loaded)


def test_an_error_names_the_parameter_which_the_command_words_as_its_flag(flight, tmp_path):
    with pytest.raises(linepatrol.InputError) as caught:
        linepatrol.inspect(flight, tmp_path / "survey", replace_towers=True)
    assert caught.value.parameters == ["replace_towers", "towers"]
    assert reworded(str(caught.value), as_flag) == "--replace-towers goes with --towers."


@pytest.mark.parametrize(
    ("verb", "settings"),
    [
        ("evaluate", {"min_score": 0.5}),
        ("stress", {"level": 6}),
        ("stress", {"attack": "pgd", "eps": 0.03}),
        ("stress", {"attack": "pgd", "steps": 0}),
        ("stress", {"seed": -1}),
        ("detect", {"min_score": float("nan")}),
        ("detect", {"labels": "coco"}),
        ("train", {"output": "unused", "minutes": 0}),
        ("explain", {"output": "unused", "top": 0}),
        ("split_dataset", {"output": "unused", "format": "csv"}),
    ],
)
def test_python_gets_the_checks_that_the_command_has(verb, settings, flight):
    with pytest.raises(linepatrol.InputError) as caught:
        getattr(linepatrol, verb)(flight, **settings)
    assert list(settings)[-1] in caught.value.parameters
