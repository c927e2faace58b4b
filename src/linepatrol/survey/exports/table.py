"""The findings table, which every tabular export shares."""

from linepatrol.pages.tables import Value
from linepatrol.survey.contents import Finding

COLUMNS = (
    *("finding", "tower", "label", "score", "status", "severity", "note", "photo"),
    *("latitude", "longitude", "x1", "y1", "x2", "y2"),
)


def row(finding: Finding) -> tuple[Value, ...]:
    """A finding has no tower, and is unreviewed and unrated: a survey holds no decisions."""
    position = (x and round(x, 7) for x in (finding.latitude, finding.longitude))
    return (
        finding.id,
        None,
        finding.label,
        round(finding.score, 3),
        "unreviewed",
        "unrated",
        finding.note,
        str(finding.photo),
        *position,
        *(round(edge) for edge in finding.box),
    )
