"""A message that is sent twice answers two rounds, unless it has an idempotency key."""

import sys
from tempfile import TemporaryDirectory

from dbos import DBOS


@DBOS.workflow()
def two_rounds() -> list[str | None]:
    return [DBOS.recv("approve", timeout_seconds=5) for _ in range(2)]


def answered_twice(key: str | None) -> list[str | None]:
    handle = DBOS.start_workflow(two_rounds)
    for _ in range(2):
        DBOS.send(handle.get_workflow_id(), "yes to round 1", "approve", idempotency_key=key)
    return handle.get_result()


with TemporaryDirectory() as folder:
    url = f"sqlite:///{folder}/system.sqlite"
    DBOS(config={"name": "orders", "system_database_url": url, "log_level": "WARNING"})
    DBOS.launch()
    plain, keyed = answered_twice(None), answered_twice("round-1")
    DBOS.destroy()
print(f"The rounds took {plain}, and with a key {keyed}")
sys.exit(0 if plain == ["yes to round 1"] * 2 and keyed == ["yes to round 1", None] else 1)
