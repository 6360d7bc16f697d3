"""When each built-in target and scenario came, so that a new one fails no older baseline.

`catalogs/N.txt` lists the ids of catalog N, once that is released. A built-in id that no file lists
belongs to the next release's catalog. Run this module to write that one's list.
"""

from collections.abc import Iterable
from pathlib import Path

from resume_conformance.harness.planning.discovery import discover
from resume_conformance.harness.planning.saver import COUNTERPARTS
from resume_conformance.reports.results import CATALOG
from resume_conformance.scenarios.catalog import SCENARIOS

FOLDER = Path(__file__).with_name("catalogs")


def first_catalogs(built_in_targets: Iterable[str]) -> dict[str, int]:
    """For each built-in id, the first catalog that had it."""
    first = dict.fromkeys([*built_in_targets, *SCENARIOS], CATALOG)
    for catalog in reversed(range(1, CATALOG)):
        first |= dict.fromkeys((FOLDER / f"{catalog}.txt").read_text().split(), catalog)
    return first


if __name__ == "__main__":
    ids = sorted(first_catalogs([*discover(None).built_in, *COUNTERPARTS]))
    (FOLDER / f"{CATALOG}.txt").write_text("".join(f"{id_}\n" for id_ in ids))
