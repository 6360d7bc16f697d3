"""The project's own answers, which stand in for targets that a user did not run.

Only the page and `explain` read them: they never enter results or a gate.
"""

from collections.abc import Iterable, Sequence
from pathlib import Path

from msgspec.json import Decoder
from msgspec.structs import replace

from resume_conformance.reports.files import encode_json
from resume_conformance.reports.matrix import unpinned
from resume_conformance.reports.standing import Standing

SHIPPED = Path(__file__).with_name("published.jsonl")


def load_published(path: Path = SHIPPED) -> list[Standing]:
    return Decoder(Standing).decode_lines(path.read_bytes())


def encode_published(standings: Iterable[Standing]) -> bytes:
    return b"".join(encode_json(standing) + b"\n" for standing in standings)


def with_published(own: Sequence[Standing], published: Sequence[Standing]) -> list[Standing]:
    scenarios = {standing.id: standing.verdicts.keys() for standing in published}
    ran = {unpinned(standing.id) for standing in own}
    return [
        *(
            replace(s, not_run=len(scenarios.get(unpinned(s.id), set()) - s.verdicts.keys()))
            for s in own
        ),
        *(standing for standing in published if standing.id not in ran),
    ]
