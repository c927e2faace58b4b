"""`open_survey`: reading a survey and deciding on its findings, as the review page does."""

from linepatrol.api.review.deciding import Decision, OpenSurvey, Seen
from linepatrol.api.review.handing import Handover
from linepatrol.api.review.intake import Intake
from linepatrol.api.review.opening import create_survey, open_survey
from linepatrol.survey.review.overview import Outcome
from linepatrol.survey.review.queues import FindingFilter, PhotoKind
from linepatrol.survey.review.tower_views import TowerView
from linepatrol.survey.review.versions import Conflict, Kind
from linepatrol.survey.review.views import FindingView, PhotoView
from linepatrol.survey.store.drops import DroppedFile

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
