"""`open_survey`: reading a survey and deciding on its findings, as the review page does."""

from linepatrol.api.review.deciding import Decision, OpenSurvey, Seen
from linepatrol.api.review.handing import Handover
from linepatrol.api.review.intake import Intake
from linepatrol.api.review.opening import create_survey, open_survey
from linepatrol.survey.store.drops import DroppedFile
from linepatrol.survey.store.overview import Outcome
from linepatrol.survey.store.queues import FindingFilter, PhotoKind
from linepatrol.survey.store.tower_views import TowerView
from linepatrol.survey.store.versions import Conflict, Kind
from linepatrol.survey.store.views import FindingView, PhotoView

__all__ = [
    "Conflict",
    "Decision",
    "DroppedFile",
    "FindingFilter",
    "FindingView",
    "Handover",
    "Intake",
    "Kind",
    "OpenSurvey",
    "Outcome",
    "PhotoKind",
    "PhotoView",
    "Seen",
    "TowerView",
    "create_survey",
    "open_survey",
]
