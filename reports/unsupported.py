"""Why trials were unsupported, in the adapter's own words."""

from collections.abc import Collection
from textwrap import fill

from resume_conformance.reports.digest import reasons_of, why_nothing_ran
from resume_conformance.reports.matrix import rows_of
from resume_conformance.reports.results import Results
from resume_conformance.reports.text import counted


def unsupported_reasons(results: Results, targets: Collection[str]) -> str:
    lines = []
    for row in rows_of(results):
        reasons = reasons_of(row.trials, "unsupported")
        # If one reason covers the whole row, the summary has given it.
        if row.target.id in targets and reasons and not why_nothing_ran(row.trials):
            lines.append(f"Unsupported on {row.target.id}:")
            texts = (f"{counted(len(reason.trials), 'trial')}: {reason.text}" for reason in reasons)
            lines += (fill(t, 100, initial_indent="  ", subsequent_indent="    ") for t in texts)
    return "\n".join(lines)
