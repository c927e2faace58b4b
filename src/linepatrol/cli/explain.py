"""`linepatrol explain`"""

import math
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from linepatrol.cli import console, options
from linepatrol.cli.console import JsonOption, ModelOption, counted, result
from linepatrol.cli.train import require_train_extra
from linepatrol.core.errors import InputError

EPS = 4


def explain(
    photo: Annotated[Path, typer.Argument(help="One photo.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder to write to.")],
    model: ModelOption = None,
    method: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME", help="d-rise (the default), detection-cam, grad-cam, eigen-cam, or all."
        ),
    ] = None,
    min_score: options.MinScore = None,
    top: Annotated[
        int, typer.Option(min=1, metavar="N", help="Explain at most this many, defects first.")
    ] = 20,
    masks: Annotated[
        int, typer.Option(min=2, max=100_000, metavar="N", help="For d-rise. More are steadier.")
    ] = 400,
    attack: Annotated[
        str | None,
        typer.Option(metavar="NAME", help=f"Also under noise, {options.ATTACK_NAMES}."),
    ] = None,
    eps: Annotated[
        str | None,
        typer.Option(metavar="N", help=f"The attack's budget in 255ths. Default: {EPS}."),
    ] = None,
    steps: options.Steps = None,
    defended: Annotated[
        str | None, typer.Option(metavar="MODEL", help="A hardened model, to attack as well.")
    ] = None,
    sor: Annotated[
        tuple[int, float],
        typer.Option(metavar="K M", help="SOR's neighbours and standard deviations."),
    ] = (20, 2),
    ror: Annotated[
        tuple[float, int], typer.Option(metavar="R N", help="ROR's radius and neighbours.")
    ] = (2.5, 5),
    seed: options.Seed = 0,
    as_json: JsonOption = False,
) -> None:
    """Show why each detection was made: a heat map and a point cloud, on one page.

    Example: linepatrol explain DJI_0001.JPG -o why
    """
    if not attack and (eps or steps or defended):
        raise InputError("--eps, --steps and --defended go with --attack.")
    options.check_min_score(min_score)
    if not all(0 < count <= 200 for count in (sor[0], ror[1])):
        raise InputError("--sor and --ror take from 1 to 200 neighbours.")
    if not all(0 <= size < math.inf for size in (sor[1], ror[0])):
        raise InputError("--sor's deviations and --ror's radius must be 0 or more.")

    from linepatrol.core.folders import check_folder, claim_folder
    from linepatrol.explanation.clouds import Filters
    from linepatrol.explanation.explain import Scene, attacked, defects_first
    from linepatrol.explanation.explain import explain as run_explain
    from linepatrol.explanation.folder import PAGE, SUMMARY, write_explanation
    from linepatrol.explanation.maps import BLIND, METHODS, Mapper
    from linepatrol.model.loading import load_model
    from linepatrol.photos.photo import Photo
    from linepatrol.robustness.conditions import attack_conditions, chosen

    methods = chosen(method or [BLIND], list(METHODS), "method")
    budget = options.whole_eps(eps) if eps else EPS
    attacks = attack_conditions([attack] if attack else [], [budget], (), steps)
    if len(attacks) > 1:
        raise InputError("--attack takes one attack here.")
    if methods != [BLIND] or any(one.needs_gradients for one in attacks):
        require_train_extra()
    check_folder(output, SUMMARY)
    clean, loaded = Photo(photo), load_model(model or ())
    victims = {"attacked": loaded} | ({"defended": load_model(defended)} if defended else {})
    found = defects_first(loaded, loaded.detect(clean, min_score))
    scenes = [Scene.of("clean", Mapper(loaded, clean, masks, seed), clean)]
    attacks = attacks if len(found) else []
    for one in attacks:
        for name, victim in victims.items():
            console.say(f"Attacking {victim.card.name} with {one}.")
            changed = attacked(clean, victim, min_score, one, seed)
            scenes.append(Scene.of(name, Mapper(victim, clean, masks, seed), changed))
    filters = Filters(*sor, *ror)
    with console.progress("Explaining") as update:
        explained = run_explain(scenes, found[:top], methods, filters, update)
    facts = {
        "photo": photo.name,
        "model": loaded.card.name,
        "attack": str(attacks[0]) if attacks else None,
        "seed": seed,
        "filters": asdict(filters),
        "left_out": len(found[top:]),
    }
    claim_folder(output, SUMMARY)
    summary = write_explanation(output, scenes, explained, facts)
    if as_json:
        console.result_json(summary)
    else:
        rest = f" of {len(found)}" * (len(found) > top)
        result(f"Explained {counted(len(explained), 'detection')}{rest}: {output / PAGE}")
