"""A survey as its users read it."""

import linepatrol


def survey_in(folder):
    with linepatrol.open_survey(folder) as survey:
        return survey.contents()
