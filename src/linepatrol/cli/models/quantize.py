"""`linepatrol model quantize`"""

import tempfile
from pathlib import Path
from typing import Annotated

import typer

from linepatrol.cli.console import ModelOption, result, say, say_some
from linepatrol.cli.models.show import print_classes
from linepatrol.cli.options import Data
from linepatrol.cli.train import require_train_extra


def quantize(
    data: Data,
    output: Annotated[Path, typer.Option("--output", "-o", help="The model folder to write.")],
    model: ModelOption = None,
    split: Annotated[
        str | None, typer.Option(help="To check on. Default: val, else the photos in no split.")
    ] = None,
) -> None:
    """Make an INT8 copy of a model, unless it loses over 1 point of mAP50.

    Example: linepatrol model quantize my-labels --model my-model -o my-model-int8
    """
    require_train_extra()

    from linepatrol.calibration import quantizing
    from linepatrol.core.folders import new_folder
    from linepatrol.datasets.load import load_dataset
    from linepatrol.model.loading import load_model

    loaded, dataset = load_model(model or ()), load_dataset(data)
    say_some(dataset.warnings)
    with new_folder(output) as draft, tempfile.TemporaryDirectory() as scratch:
        if loaded.card.int8 and loaded.has_weights:
            from linepatrol.training.output.export import unrounded

            say(f"{loaded.card.name} is in INT8 already, so this starts again from its weights.")
            loaded = unrounded(loaded, Path(scratch))
        done = quantizing.quantize(loaded, dataset, split, draft, say)
        done.card.model_copy(update={"name": output.resolve().name}).write(draft)
    print_classes(done.card)
    result(f"\nmAP50: {done.before:.3f} before, {done.after:.3f} in INT8.")
    verdict = "" if done.speed > 1 else ", so the original is the better choice here"
    result(f"On this processor its network runs at {done.speed:.2f} times the speed{verdict}.")
    result(f"Model: {output}")
