"""What each class means: its role, what it is part of, and its other names."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import Literal, Self

from pydantic import RootModel, model_validator

from linepatrol.core.settings import Settings, read_toml, validated


class ClassSpec(Settings):
    role: Literal["defect", "component"]
    part_of: str | None = None
    aliases: tuple[str, ...] = ()


def plain(name: str) -> str:
    """A class name as it is compared: letter case and separators don't count."""
    return " ".join(name.casefold().replace("_", " ").replace("-", " ").split())


class Classes(RootModel[dict[str, ClassSpec]]):
    """A model's classes by name, in the order of its outputs."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not self.root:
            raise ValueError("there are no classes")
        owners: dict[str, str] = {}
        for name, spec in self.root.items():
            for known_as in (name, *spec.aliases):
                if owners.setdefault(plain(known_as), name) != name:
                    raise ValueError(
                        f"'{known_as}' names both {owners[plain(known_as)]} and {name}"
                    )
            if spec.part_of is not None:
                parent = self.root.get(spec.part_of)
                if parent is None or parent.role != "component" or parent.part_of is not None:
                    raise ValueError(
                        f"{name} is part of '{spec.part_of}', which must be a component in this"
                        " file and not itself part of another"
                    )
        return self

    @property
    def names(self) -> list[str]:
        return list(self.root)

    @property
    def defects(self) -> list[str]:
        return [name for name, spec in self.root.items() if spec.role == "defect"]

    @property
    def components(self) -> list[str]:
        return [name for name, spec in self.root.items() if spec.role == "component"]

    @property
    def parts(self) -> list[str]:
        """The classes that the second look searches for."""
        return [name for name, spec in self.root.items() if spec.part_of]

    @property
    def parents(self) -> list[str]:
        """The classes that the second look zooms in on."""
        return [name for name in self.root if any(s.part_of == name for s in self.root.values())]

    def resolve(self, label: str) -> str | None:
        """The class that a data set's label means, if any."""
        for name, spec in self.root.items():
            if plain(label) in map(plain, (name, *spec.aliases)):
                return name
        return None

    def matching(self, other: Classes) -> dict[str, str]:
        """Our name for each of the classes of `other` that shares a name or alias with one."""
        return {
            name: ours[0]
            for name, spec in other.root.items()
            if (ours := list(filter(None, map(self.resolve, (name, *spec.aliases)))))
        }


def read_classes(path: Path) -> Classes:
    return validated(Classes, read_toml(path), path)


def joined_classes(specs: Iterable[tuple[str, ClassSpec]]) -> Classes:
    """The classes of several sources. Where two have one name or alias, the first has its way."""
    kept: dict[str, ClassSpec] = {}
    owners: dict[str, str] = {}
    for name, spec in specs:
        if plain(name) not in owners:
            free = tuple(alias for alias in spec.aliases if plain(alias) not in owners)
            kept[name] = spec.model_copy(update={"aliases": free})
            owners |= dict.fromkeys(map(plain, (name, *free)), name)
    for name, spec in kept.items():
        kept[name] = spec.model_copy(update={"part_of": owners.get(plain(spec.part_of or ""))})
    return validated(Classes, kept, "The classes")


_DEFECT_WORDS = (
    "arc bad break broke burn chip corro crack damage defect dirt fault flash missing nest pollut"
    " rust"
)
_NEGATIONS = {"no", "non", "not"}
_HEALTHY_WORDS = {"good", "normal", "healthy", "intact", "ok"}
_COMPONENT_WORDS = (
    "cable clamp conductor crossarm damper disc disk insulator pole shell spacer string tower wire"
)
_KIND_WORDS = (
    "ceramic composite double earth glass ground long pin polymer polymeric porcelain post power"
    " rod silicone single stockbridge strain suspension tension transmission vibration"
)
_STRUCTURE_WORDS = (
    "anchor arm balloon bird birdnest bolt brace branch cable clamp concrete conductor cotter"
    " crossarm damper debris earthwire fitting footing foreign foundation guard guy hardware horn"
    " jumper kite ladder leg marker member nameplate nest nut paint plate pole pylon ring shackle"
    " sign spacer splice stay steel steelwork strand structure tower transformer tree vegetation"
    " vine wire yoke"
)
_OF_METAL = ("corro", "rust")
_STRING_WORDS = "cap disc disk insulator shed shell string"


def assume_classes(labels: Iterable[str], known: Classes | None = None) -> Classes:
    """Guess roles from names. Labels that `known` resolves keep their meaning there.

    A name that says nothing is taken as a defect, so that it is reported rather than dropped.
    Beside strings, a defect is part of one, unless it names something else on the structure.
    """
    specs: dict[str, ClassSpec] = {}
    guessed: list[str] = []
    for label in labels:
        if known and (name := known.resolve(label)):
            specs[name] = known.root[name]
        elif plain(label) not in map(plain, specs):
            specs[label] = ClassSpec(role="component" if _is_component(label) else "defect")
            guessed.append(label)
    strings = [
        name
        for name in specs
        if plain(name).removesuffix("s") in ("insulator", "string", "insulator string")
    ]
    for name, spec in specs.items():
        may_be_part = name in guessed and spec.role == "defect" and not _is_of_structure(name)
        if may_be_part and len(strings) == 1:
            specs[name] = spec.model_copy(update={"part_of": strings[0]})
        elif spec.part_of not in specs:
            specs[name] = spec.model_copy(update={"part_of": None})
    return validated(Classes, specs, "The labels")


def names_a_defect(label: str) -> bool:
    """Whether the name itself says so, as "Broken disc" does and "no damage" does not."""
    words = plain(label).split()
    is_damage = any(word.startswith(tuple(_DEFECT_WORDS.split())) for word in words)
    return is_damage and not (_HEALTHY_WORDS | _NEGATIONS).intersection(words)


def _is_of_structure(label: str) -> bool:
    """Rust is the steelwork's, unless the name puts it on a string, as "rusty cap" does."""
    words = {form for word in plain(label).split() for form in (word, word.removesuffix("s"))}
    is_rust = any(word.startswith(_OF_METAL) for word in words)
    if is_rust and words.isdisjoint(_STRING_WORDS.split()):
        return True
    return not words.isdisjoint(_STRUCTURE_WORDS.split())


def _is_component(label: str) -> bool:
    """Only if every word is known: "contaminated insulator" is not a sound one."""
    words = set(plain(label).split())
    faults = {word for word in words if word.startswith(tuple(_DEFECT_WORDS.split()))}
    if words & _NEGATIONS:
        return bool(faults)
    parts = {word for word in words if word.removesuffix("s") in _COMPONENT_WORDS.split()}
    is_sound = bool(words & _HEALTHY_WORDS)
    return not faults and (is_sound or (bool(parts) and words - parts <= set(_KIND_WORDS.split())))
