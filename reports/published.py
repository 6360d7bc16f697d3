"""The project's own answers, which stand in for targets that a user did not run.

Only the page and `explain` show them: they never enter results or a gate.
"""

from collections.abc import Iterable, Sequence
from pathlib import Path

from msgspec.json import Decoder
from msgspec.structs import replace

from resume_conformance.reports.files import encode_json
from resume_conformance.reports.matrix import Row, short_list, unpinned
from resume_conformance.reports.standing import Said, Standing

SHIPPED = Path(__file__).with_name("published.jsonl")


def load_published(path: Path = SHIPPED) -> list[Standing]:
    return Decoder(Standing).decode_lines(path.read_bytes())


def encode_published(standings: Iterable[Standing]) -> bytes:
    return b"".join(encode_json(standing) + b"\n" for standing in standings)


def with_published(own: Sequence[Standing], published: Sequence[Standing]) -> list[Standing]:
    by_id = {standing.id: standing for standing in published}
    ran = {unpinned(standing.id) for standing in own}
    return [
        *(_beside(standing, by_id.get(unpinned(standing.id))) for standing in own),
        *(standing for standing in published if standing.id not in ran),
    ]


def _beside(own: Standing, whole: Standing | None) -> Standing:
    if whole is None or not (not_run := whole.verdicts.keys() - own.verdicts.keys()):
        return own
    # Leaving out a scenario that shows a harm is no way to a "No".
    elsewhere = {h for p in whole.problems if not_run & set(p.scenarios) for h in p.harms}
    retried = {harm for problem in whole.problems for harm in problem.harms} - elsewhere
    missed = {a.harm: a for a in whole.answers if a.kind == "yes" and a.harm not in retried}
    answers = tuple(
        _in_doubt(said, missed[said.harm]) if said.harmless and said.harm in missed else said
        for said in own.answers
    )
    return replace(own, not_run=len(not_run), answers=answers)


def _in_doubt(said: Said, published: Said) -> Said:
    headline = f"Could not be judged: too little ran here. Published: {published.headline}"
    return replace(
        said, kind="unjudged", headline=headline, sentence=f"{headline}. Here: {said.sentence}"
    )


def part_run_note(rows: Sequence[Row]) -> str:
    """For the terminal and Markdown, whose "no" has no count of trials beside it."""
    whole = {standing.id: standing.verdicts.keys() for standing in load_published()}
    ids = [
        row.target.id
        for row in rows
        if whole.get(unpinned(row.target.id), set()) - {trial.scenario for trial in row.trials}
    ]
    return f'Only some scenarios ran on {short_list(ids)}. A "no" covers only those.' if ids else ""
