"""One row of the tables of findings."""

from typing import NamedTuple

from resume_conformance.reports.results import Harm, Property


class Code(NamedTuple):
    """`advice` is what is shown where no known cause has better."""

    property: Property
    harm: Harm
    title: str
    advice: str
