"""Taking decisions from the page. Each is in the database before its answer is sent."""

from collections.abc import Callable
from datetime import date
from typing import Annotated

from fastapi import APIRouter, Response
from pydantic import Field, FiniteFloat, StringConstraints

from linepatrol.api.review import Decision, Handover, Kind, OpenSurvey, Seen
from linepatrol.core.wording import counted
from linepatrol.web.answers import answer
from linepatrol.web.routes.shapes import SURVEY, Id, Name, Signed
from linepatrol.web.workspace import AtDesk, Desk

routes = APIRouter(prefix=f"{SURVEY}/decisions")
Box = tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat]


class Several(Signed):
    """`seen` gives the version of each finding, photo or tower, by its id."""

    seen: dict[Id, int] = Field(min_length=1)

    @property
    def targets(self) -> list[Seen]:
        return [Seen(*entry) for entry in self.seen.items()]


class Single(Several):
    seen: dict[Id, int] = Field(min_length=1, max_length=1)


class Deciding(Several):
    status: str | None = None
    severity: str | None = None
    label: str | None = None
    note: str | None = None
    circuit: str | None = None
    phase: str | None = None
    position: str | None = None
    disc: str | None = None
    only_status: str | None = None


class Splitting(Single):
    spot: Id


class Adjusting(Splitting):
    box: Box


class Drawing(Single):
    box: Box
    label: Name


class Checking(Several):
    checked: bool


class Judging(Several):
    judgeable: bool | None


class Removing(Several):
    removed: bool


class Moving(Several):
    tower: Id | Name


class Counting(Several):
    strings: int | None


class SigningOff(Several):
    signed: bool
    components: list[Name] | None = None


class Looking(Single):
    strings: list[Name] = Field(min_length=1)
    sound: bool = True


class Naming(Single):
    string: Name
    name: Name


class CountingDiscs(Single):
    string: Name
    discs: int | None


class TellingApart(Several):
    """`finding` is this survey's, and the other that was `seen` is the earlier defect."""

    seen: dict[Id, int] = Field(min_length=2, max_length=2)
    finding: Id


class Accepting(Several):
    suggested: dict[Id, str]


class Repairing(Single):
    day: date | None
    note: Annotated[str, StringConstraints(max_length=5000)] = ""


class Detailing(Single):
    text: str


class Undoing(Signed):
    step: Id
    summary: str
    versions: dict[Kind, dict[Id, int]]


@routes.post("/decide")
def decide(desk: AtDesk, body: Deciding) -> Response:
    values = body.model_dump(exclude={"who", "seen"})
    if body.status == "confirmed":
        return _confirmed(desk, body, lambda survey, sure: survey.decide(sure, **values))
    return _saved(desk, body, lambda survey: survey.decide(body.targets, **values))


@routes.post("/accept")
def accept(desk: AtDesk, body: Accepting) -> Response:
    return _confirmed(desk, body, lambda survey, sure: survey.accept(sure, body.suggested))


@routes.post("/repair")
def repair(desk: AtDesk, body: Repairing) -> Response:
    repaired = body.targets[0], body.day, body.note
    return _saved(desk, body, lambda survey: Handover(survey).mark_repaired(*repaired))


@routes.post("/detail")
def detail(desk: AtDesk, body: Detailing) -> Response:
    typed = body.targets[0], body.text
    return _saved(desk, body, lambda survey: Handover(survey).set_detail(*typed))


@routes.post("/join")
def join(desk: AtDesk, body: Several) -> Response:
    return _saved(desk, body, lambda survey: survey.join(body.targets))


@routes.post("/tell-apart")
def tell_apart(desk: AtDesk, body: TellingApart) -> Response:
    ours, theirs = sorted(body.targets, key=lambda seen: seen.id != body.finding)
    return _saved(desk, body, lambda survey: survey.tell_apart(ours, theirs))


@routes.post("/split")
def split(desk: AtDesk, body: Splitting) -> Response:
    return _saved(desk, body, lambda survey: survey.split(body.targets[0], body.spot))


@routes.post("/adjust")
def adjust(desk: AtDesk, body: Adjusting) -> Response:
    return _saved(desk, body, lambda survey: survey.adjust(body.targets[0], body.spot, body.box))


@routes.post("/draw")
def draw(desk: AtDesk, body: Drawing) -> Response:
    return _saved(desk, body, lambda survey: survey.draw(body.targets[0], body.box, body.label))


@routes.post("/check")
def check(desk: AtDesk, body: Checking) -> Response:
    return _saved(desk, body, lambda survey: survey.check(body.targets, body.checked))


@routes.post("/judge")
def judge(desk: AtDesk, body: Judging) -> Response:
    return _saved(desk, body, lambda survey: survey.judge(body.targets, body.judgeable))


@routes.post("/remove")
def remove(desk: AtDesk, body: Removing) -> Response:
    return _saved(desk, body, lambda survey: survey.remove(body.targets, body.removed))


@routes.post("/move")
def move(desk: AtDesk, body: Moving) -> Response:
    return _saved(desk, body, lambda survey: survey.move(body.targets, body.tower))


@routes.post("/count")
def count_strings(desk: AtDesk, body: Counting) -> Response:
    return _saved(desk, body, lambda survey: survey.count_strings(body.targets, body.strings))


@routes.post("/sign-off")
def sign_off(desk: AtDesk, body: SigningOff) -> Response:
    said = body.targets, body.signed
    return _saved(desk, body, lambda survey: survey.sign_off(*said, components=body.components))


@routes.post("/look")
def look_along(desk: AtDesk, body: Looking) -> Response:
    looked = body.targets[0], body.strings
    return _saved(desk, body, lambda survey: survey.look_along(*looked, sound=body.sound))


@routes.post("/name-string")
def name_string(desk: AtDesk, body: Naming) -> Response:
    named = body.targets[0], body.string, body.name
    return _saved(desk, body, lambda survey: survey.name_string(*named))


@routes.post("/count-discs")
def count_discs(desk: AtDesk, body: CountingDiscs) -> Response:
    count = body.targets[0], body.string, body.discs
    return _saved(desk, body, lambda survey: survey.count_discs(*count))


@routes.post("/undo")
def undo(desk: AtDesk, body: Undoing) -> Response:
    earlier = Decision(body.step, body.summary, versions=body.versions)
    return _saved(desk, body, lambda survey: survey.undo(earlier))


def _confirmed(
    desk: Desk, body: Several, confirm: Callable[[OpenSurvey, list[Seen]], Decision]
) -> Response:
    """Those that may be an earlier survey's defect are `left_out`, for the page to ask about."""
    left_out = desk.survey.in_question(body.seen)
    decision = Decision(None, "Not confirmed yet")
    if sure := [seen for seen in body.targets if seen.id not in left_out]:
        decision = confirm(desk.survey.signed_by(body.who), sure)
        desk.after_change()
    summary = decision.summary
    if left_out:
        which = (
            f"finding {min(left_out)}" if len(left_out) == 1 else counted(len(left_out), "finding")
        )
        summary += f" ({which} left out, since an earlier survey may have the same defect)"
    return answer(vars(decision) | {"summary": summary, "left_out": left_out})


def _saved(desk: Desk, body: Signed, decide: Callable[[OpenSurvey], Decision]) -> Response:
    decision = decide(desk.survey.signed_by(body.who))
    desk.after_change()
    return answer(decision)
