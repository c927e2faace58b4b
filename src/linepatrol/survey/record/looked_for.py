"""What an inspection looked for, component by component, and who did."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from linepatrol.core.wording import counted
from linepatrol.survey.record.survey import Survey, defect_labels


@dataclass(frozen=True)
class Component:
    """`looked_for` says by whom, in words. `orders` counts the open work orders on it.

    It `is_looked_over` by a model or a person. A search by example does not do for that.
    """

    name: str
    looked_for: list[str]
    is_looked_over: bool
    orders: int


def components(survey: Survey) -> list[Component]:
    """Those of the catalogue in its order, and then any other that has a model or a defect."""
    profile, said, modelled = survey.profile, defaultdict(list), defaultdict(list)
    for entry in map(profile.entry, defect_labels(survey.models)):
        modelled[entry.component].append(entry.title)
    for name, titles in modelled.items():
        said[name].append(f"the model, for {', '.join(titles)}")
    towers = [tower for tower in survey.towers if tower.id]
    signed = Counter(pair for tower in towers for pair in tower.signed_for.items())
    for (name, who), count in sorted(signed.items()):
        said[name].append(f"{who}, at {count:,} of {counted(len(towers), 'tower')}")
    looked_over = set(said)
    for search in survey.searches:
        entry = profile.entry(search.label)
        said[entry.component].append(
            f"a search by example, for {entry.title}, from {counted(search.examples, 'example')}"
            f" in {counted(search.photos, 'photo')}, which clears nothing"
        )
    orders = defaultdict(set)
    for defect in (defect for defect in survey.defects if not defect.repaired_on):
        orders[profile.entry(defect.label).component].add(defect.work_order)
    names = dict.fromkeys([*profile.components, *said, *orders])
    return [Component(name, said[name], name in looked_over, len(orders[name])) for name in names]
