"""The pictures of findings that exports embed."""

from collections.abc import Iterable, Iterator

from linepatrol.core.parallel import in_parallel
from linepatrol.survey.results.contents import Survey
from linepatrol.survey.results.findings import Finding
from linepatrol.survey.store.previews import previews


def each_preview(
    survey: Survey, findings: Iterable[Finding]
) -> Iterator[tuple[bytes, bytes] | None]:
    """Each finding's close-up and whole photo, or None if both they and the photo are gone."""
    return in_parallel(
        lambda one: previews(survey.folder, one.photo, one.sightings[0].digest, one.box), findings
    )
