"""Bringing the card of a model folder in format 1 to 4 up to the present one.

Fields that a format lacks have defaults in `Card`. This holds all that a default can't say.
"""

import re
from typing import Any

_UNFITTED = re.compile(r"Its threshold for (.+) is not fitted\. `linepatrol model calibrate`")


def migrated(stored: dict[str, Any]) -> dict[str, Any]:
    """Values of the wrong shape pass through, for validation to name."""
    card = dict(stored)
    if stored["format"] >= 4:  # it lacks only `evidence`, so every pair is unmeasured
        return card
    match stored:
        case {"limits": list(limits), "classes": dict(classes)}:
            said = [_UNFITTED.search(str(limit)) for limit in limits]
            card["limits"] = [limit for limit, match in zip(limits, said, strict=True) if not match]
            names = {match[1] for match in said if match}
            card["unfitted"] = [name for name in classes if name in names]
    match stored:
        case {"recipe": {"net": dict(net)} as recipe}:
            net = dict(net)
            # Without it, a plain vision transformer fed the neck from its third block.
            if not net.pop("all_blocks", False) and "backbone" in net:
                net["single_block"] = 3
            card["recipe"] = {**recipe, "net": net}
    return card


def earlier_identity(card: dict[str, Any]) -> tuple[set[str], dict[str, set[str]]]:
    """The fields of a dumped card that formats 1 to 3 hashed, and the parts that they left out.

    Surveys know a model by that hash, `Model.digest`.
    """
    is_plain = card["wiring"]["kind"] == "dense" and not card["refining"]
    fields = {"graphs", "classes", "looks", *(() if is_plain else ("architecture", "refining"))}
    fields |= {"curves"} if card["curves"] else set()
    turns = card["looks"] and card["looks"]["half_turn"]
    return fields, {} if turns else {"looks": {"half_turn"}}
