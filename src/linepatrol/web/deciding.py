"""Taking decisions from the page. Each is in the database before its answer is sent."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

from fastapi import APIRouter
from pydantic import BaseModel, Field, FiniteFloat, StringConstraints

from linepatrol.survey.review import edits
from linepatrol.survey.review.log import Step
from linepatrol.survey.store.database import writing
from linepatrol.web.workspace import Work, Workspace

routes = APIRouter(prefix="/api")
Id = Annotated[int, Field(ge=1, lt=2**63)]
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
Text = Annotated[str, StringConstraints(strip_whitespace=True, max_length=5000)]
Box = tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat]
Json = dict[str, Any]


class Signed(BaseModel, extra="forbid"):
    who: Name


class Fields(BaseModel, extra="forbid"):
    status: Literal["unreviewed", "confirmed", "rejected"] | None = None
    label: Text | None = None
    severity: Text | None = None
    note: Text | None = None
    circuit: Text | None = None
    phase: Text | None = None
    position: Text | None = None
    disc: Text | None = None


class Several(Signed):
    ids: list[Id] = Field(min_length=1)


class Decision(Several):
    """`seen` is what the page showed. A finding that has other values by now is left alone."""

    values: Fields
    seen: Fields = Fields()


class Boxed(Signed):
    box: Box


class Drawing(Boxed):
    label: Name


class Marking(Several):
    checked: bool = False
    judgeable: bool | None = None


class Assignment(Several):
    tower: Name


class Count(Signed):
    strings: int | None


class Signing(Signed):
    signed: bool


@routes.post("/findings/decide")
def decide(work: Work, body: Decision) -> Json:
    values, seen = (one.model_dump(exclude_none=True) for one in (body.values, body.seen))
    action = ", ".join(key if key == "note" else f"{key} {value}" for key, value in values.items())
    return _saved(work, body, action, lambda step: edits.decide(step, body.ids, values, seen))


@routes.post("/findings/join")
def join(work: Work, body: Several) -> Json:
    return _saved(work, body, "join", lambda step: edits.join(step, body.ids))


@routes.post("/spots/{spot}/split")
def split(work: Work, spot: Id, body: Signed) -> Json:
    return _saved(work, body, "split", lambda step: edits.split(step, spot))


@routes.post("/spots/{spot}/box")
def adjust(work: Work, spot: Id, body: Boxed) -> Json:
    return _saved(work, body, "box", lambda step: edits.adjust(step, spot, body.box))


@routes.post("/photos/{photo}/draw")
def draw(work: Work, photo: Id, body: Drawing) -> Json:
    return _saved(work, body, "draw", lambda step: edits.draw(step, photo, body.box, body.label))


@routes.post("/photos/mark")
def mark(work: Work, body: Marking) -> Json:
    values = body.model_dump(include={"checked", "judgeable"}, exclude_unset=True)
    action = ", ".join(key if value else f"not {key}" for key, value in values.items())
    return _saved(work, body, action, lambda step: edits.mark(step, body.ids, values))


@routes.post("/photos/assign")
def assign(work: Work, body: Assignment) -> Json:
    action = f"tower {body.tower}"
    return _saved(work, body, action, lambda step: edits.assign(step, body.ids, body.tower))


@routes.post("/towers/{tower}/strings")
def count_strings(work: Work, tower: Id, body: Count) -> Json:
    action = f"strings {body.strings or 'as listed'}"
    return _saved(work, body, action, lambda step: edits.count_strings(step, tower, body.strings))


@routes.post("/towers/{tower}/sign-off")
def sign_off(work: Work, tower: Id, body: Signing) -> Json:
    action = "signed off" if body.signed else "sign-off withdrawn"
    return _saved(work, body, action, lambda step: edits.sign_off(step, tower, body.signed))


@routes.post("/steps/{earlier}/undo")
def undo(work: Work, earlier: Id, body: Signed) -> Json:
    return _saved(work, body, "undo", lambda step: step.undo(earlier))


def _saved(work: Workspace, body: Signed, action: str, edit: Callable[[Step], object]) -> Json:
    with writing(work.engine) as db:
        result = edit(step := Step(db, body.who, action))
    work.has_changed = True
    return {"step": step.number if step.changed else None, "result": result}
