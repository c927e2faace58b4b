"""What must hold after every step, between what a survey shows and what its people know."""

from collections import defaultdict

from stateful.simple import Parting
from stateful.world import SCORES, STEEL, tower_at

CLEARED = "no defect seen", "repaired"
SEVERITIES = "critical", "high", "medium", "low", "unrated"


class Broken(AssertionError):
    def __init__(self, invariant, *details):
        super().__init__(f"{invariant}: {' '.join(map(str, details))}")
        self.invariant = invariant


def require(holds, invariant, *details):
    if not holds:
        raise Broken(invariant, *details)


def same(ours, theirs, invariant):
    for key in sorted(ours.keys() | theirs.keys()):
        a, b = ours.get(key), theirs.get(key)
        if a and b and a != b:
            a, b = ({n: one[n] for n in one if a[n] != b[n]} for one in (a, b))
        require(a == b, invariant, key, "is", a, "or", b)


def nothing_is_hidden(shown, known):
    """Each photo is where it was taken or put, and each box of its last model is a sighting."""
    boxes = {
        (one.digest, seen.thing, one.score)
        for defect in shown.defects
        for one in defect.sightings
        for seen in defect.latest
        if seen.key == one.key
    }
    for photo, (_, model) in known.looks.items():
        if photo.is_unreadable:
            continue
        require(photo in shown.photos, "photos", photo, "is gone")
        (tower, row), is_out = shown.photos[photo], known.is_removed(photo)
        require(row.is_own and row.is_removed == is_out, "photos", photo, is_out, row)
        require(is_out or tower in known.towers_of(photo), "photos", photo, "is at", tower)
        for thing, label in () if is_out else photo.reports[model].items():
            require((photo.name, thing, SCORES[label]) in boxes, "sightings", photo, thing, label)


def defects_stay_open(shown, known):
    """A confirmed defect is open, at its tower, until a statement that covers it closes it."""
    confirmed = known.confirmed()
    for seen in confirmed:
        defect = shown.defect_of.get(seen)
        require(defect and defect.status == "confirmed", "confirmation", seen, "is in", defect)
        if not defect.repaired_on:
            require(defect.is_listed, "confirmation", defect, "is not listed")
            there = known.towers_of(seen.photo)
            require(defect.tower in there, "confirmation", defect, "is at", defect.tower, there)
    for defect in shown.defects:
        if defect.status == "confirmed":
            require(defect.every & confirmed, "confirmation", "no one confirmed", defect)
            rated = {v for seen in defect.latest for v in known.values("severity", seen)}
            gravest = min(map(SEVERITIES.index, {*rated, "unrated"}))
            require(SEVERITIES.index(defect.severity) <= gravest, "severity", defect, rated)
        elif not defect.is_carried:
            is_covered = all(map(known.is_rejected, defect.every))
            require((defect.status == "rejected") == is_covered, "rejection", defect)
        if defect.repaired_on:
            for seen in defect.latest | (defect.every & confirmed):
                require(known.is_repaired(seen, defect.every), "repair", seen, "of", defect)


def cleared_towers_are_covered(shown, known):
    """A cleared tower has no uncovered sighting, and its strings were seen or signed for."""
    for tower in shown.towers:
        at = tower_at(tower.longitude)
        if tower.state in CLEARED:
            for defect in (d for d in shown.defects if d.tower == at and d.is_listed):
                is_closed = defect.status == "confirmed" and defect.repaired_on
                require(is_closed or defect.status == "rejected", "clearing", tower.title, defect)
        if tower.source == "list" and not any(w.value[1] for w in known.holding("count", at)):
            least = known.least_count(at)
            require((tower.expected or 0) >= least, "count", tower.title, tower.expected, least)
        if tower.state in CLEARED or tower.coverage == "seen":
            require(_is_seen(shown, known, at, tower.expected or 0), "coverage", tower)


def photos_at(shown, tower):
    flown = ((p, at) for p, (at, row) in shown.photos.items() if row.is_own and not row.is_removed)
    return frozenset(photo for photo, at in flown if at == tower)


def _is_seen(shown, known, tower, expected):
    there = photos_at(shown, tower)
    unknown = set()
    for stray in (photo for photo in known.looks if known.towers_of(photo) == {None}):
        beside = {photo for photo in known.looks if photo.visit == stray.visit} - {stray}
        if beside <= there and not known.is_removed(stray) and not known.is_unfit(stray):
            unknown.add(stray)
    for signed in known.sign_offs(tower):
        unfit = set(filter(known.is_unfit, signed.photos))
        is_alike = signed.photos <= there and unfit <= signed.unfit and unknown <= signed.entered
        if is_alike and expected <= signed.expected:
            return True
    strings = {(p.tower, s) for p in filter(known.can_be_judged, there) for s in p.strings}
    return not unknown and 0 < expected <= len(strings)


def sightings_of(defects):
    return {seen for defect in defects for seen in defect.every}


def true_strings(sightings):
    things = (seen.thing for seen in sightings)
    return {thing if thing.disc == STEEL else thing[:2] for thing in things}


def nothing_is_mixed_up(shown):
    """While people and matching tell the truth, a finding is one thing and an order one string."""
    orders = defaultdict(list)
    for defect in shown.defects:
        require(len({seen.thing for seen in defect.every}) == 1, "grouping", defect)
        orders[defect.work_order].append(defect)
    for name, order in orders.items():
        require(len(true_strings(shown.boxes_in[name])) == 1, "grouping", order)


def names_do_not_repeat(shown, ever, meant):
    """No two orders share a name, nor does one go to another string, in any copy or year.

    `ever` has the sightings that each name has been delivered for. `meant` has their strings, and
    those of boxes that a person joined to them wrongly and that are no longer shown.
    """
    orders = defaultdict(list)
    for defect in shown.defects:
        orders[defect.work_order].append(defect)
    for name, order in orders.items():
        require(len({d.tower_id for d in order}) == 1, "names repeat", order)
        strings = true_strings(shown.boxes_in[name])
        require(strings & meant.get(name, strings), "names repeat", order, ever.get(name))
        if any(defect.status == "confirmed" for defect in order):
            ever.setdefault(name, set()).update(sightings_of(order))
            meant.setdefault(name, set()).update(strings)


def delivered(shown, known):
    """By name, the sightings that people have confirmed in each order."""
    names = defaultdict(set)
    for seen in known.confirmed():
        names[shown.defect_of[seen].work_order].add(seen)
    return dict(names)


def partings(was, shown):
    """Of the orders that `was` has, those that are now in several parts."""
    keys, names = defaultdict(set), defaultdict(set)
    for key, name in was.order_of.items():
        keys[name].add(key)
    for defect in was.defects:
        names[defect.work_order].update(defect.names)
    return {
        Parting(frozenset({name, *names[name]}), frozenset(own))
        for name, own in keys.items()
        if len({shown.order_of.get(key) for key in own} - {None}) > 1
    }


def names_last(before, shown, earlier, known, unshared):
    """A confirmed order keeps its name, unless it is joined to another: then the name finds that.

    Where an order comes apart, a part that is confirmed keeps the name, even if only an earlier
    year confirms it. But if one survey did not know that it had come apart, which are the
    `unshared` partings of a union, another part may have it.
    `before` is what was `delivered`. Gives each name that has yielded, and the order it finds.
    """
    now = delivered(shown, known)
    for name, was in before.items():
        heirs = {heir for heir, sightings in now.items() if sightings & was}
        if not heirs or name in heirs:
            continue
        found = shown.found_by(name)
        if len(found) == 1 and found[0] in heirs:
            yield name, found[0]
            continue
        if len(found) == 1 and _confirmed_in(found[0], [shown]) & _confirmed_in(name, earlier):
            continue
        parts = {shown.order_of.get(k) for one in unshared if name in one.names for k in one.keys}
        is_kept = parts - heirs - {None} and len(found) < 2
        require(is_kept, "names change", name, was, "is", heirs, "finds", found)


def _confirmed_in(name, states):
    defects = (defect for state in states for defect in state.defects)
    return sightings_of(d for d in defects if (d.work_order, d.status) == (name, "confirmed"))


def was_joined(name, heir, shown, earlier, ever, unshared):
    """The order now called `heir` has a sighting that one of the `earlier` had elsewhere.

    Or it has joined one that was delivered and is not shown, as when its photos are out of the
    survey; or it is the part that keeps the name after one of the `unshared` partings.
    """
    order = sightings_of(defect for defect in shown.defects if defect.work_order == heir)
    before = (state.defect_of.get(seen) for seen in order for state in earlier)
    is_joined = any(not defect or defect.work_order != name for defect in before)
    is_joined |= any(shown.order_of.get(seen.key) == heir for seen in ever[heir] - order)
    keys = {seen.key for seen in order}
    is_part = any(heir in one.names and keys & one.keys for one in unshared)
    require(is_joined or is_part, "names change", name, "is now", heir, "with nothing joined")
