"""Writing the model folder that joins a new network to the classes kept from its parent."""

import shutil
from pathlib import Path

from linepatrol.core.classes import Classes
from linepatrol.core.settings import validated
from linepatrol.model.architecture import Combined
from linepatrol.model.card import Card, with_thresholds
from linepatrol.training.preparing.lesson import Kept, reporters

NEW_MEMBER = "learnt"


def write_combined(folder: Path, kept: Kept, new: Card) -> Card:
    """`new` is the card of the network in the subfolder `NEW_MEMBER`."""
    parent, members = kept.parent.card, dict[str, list[str]]()
    for member, reported in reporters(kept.parent):
        if names := [name for name in reported if name in kept.names]:
            members[subfolder := f"kept-{len(members) + 1}"] = names
            shutil.rmtree(folder / subfolder, ignore_errors=True)  # a killed run's
            member.copy_files(folder / subfolder)
            _for_only(member.card, names).write(folder / subfolder)
    members[NEW_MEMBER] = kept.learnt
    classes = _joined(kept, new.roles)
    is_whole = len(kept.names) == len(parent.classes)
    was_combined = reporters(kept.parent)[0][0] is not kept.parent
    inherited = [
        entry.model_copy(update={"data": f"{entry.data}, as {parent.name}"})
        for entry in parent.measured
    ]
    card = Card(
        name=folder.resolve().name,
        classes=with_thresholds(
            classes, new.thresholds | {name: parent.thresholds[name] for name in kept.names}
        ),
        looks=None,
        architecture=Combined(members=members),
        graphs={},
        recipe=new.recipe,
        training=[*parent.training, new.training[-1]],
        agreement=new.agreement,
        measured=[*(inherited if is_whole else []), *new.measured],
        limits=[
            f"It finds {', '.join(kept.learnt)} with a network trained on"
            f" {sum(source.photos for source in new.training[-1].data)} photos. It finds"
            f" {', '.join(kept.names)} exactly as {parent.name} does, whose limits follow.",
            *parent.limits,
        ],
        unfitted=[
            *(name for name in parent.unfitted if name in kept.names),
            *(name for name in new.unfitted if name in kept.learnt),
        ],
        trained_on=new.trained_on,
        tuned_on=new.tuned_on,
        trained_elsewhere=parent.trained_elsewhere,
        # A member applies its own curves. Any fitted on top of a combination go on holding.
        curves={n: curve for n, curve in parent.curves.items() if was_combined and n in kept.names},
        evidence=[
            *(entry for entry in parent.evidence if entry.defect in kept.names),
            *(entry for entry in new.evidence if entry.defect in kept.learnt),
        ],
        catches=[*(parent.catches if is_whole else []), *new.catches],
    )
    card.write(folder)
    return card


def _for_only(card: Card, names: list[str]) -> Card:
    """A network that is kept only for what its first look finds, such as nests, takes no other."""
    followed = {*card.roles.parents, *card.roles.parts}
    if card.architecture.kind != "strips" or not card.looks or followed.intersection(names):
        return card
    return card.model_copy(update={"looks": card.looks.model_copy(update={"max_strings": 0})})


def _joined(kept: Kept, new: Classes) -> Classes:
    """In the parent's order. A classes file may have given a class another name."""
    old, renamed = kept.parent.classes, new.matching(kept.parent.classes)
    final = {name: name if name in kept.names else renamed[name] for name in old.names}
    specs = {final[name]: spec for name, spec in old.root.items()}
    specs |= {name: new.root[name] for name in kept.learnt}
    known_as = final | {theirs: final[name] for name, theirs in renamed.items()}
    parented = {
        name: spec.model_copy(
            update={"part_of": spec.part_of and known_as.get(spec.part_of, spec.part_of)}
        )
        for name, spec in specs.items()
    }
    return validated(Classes, parented, "The classes")
