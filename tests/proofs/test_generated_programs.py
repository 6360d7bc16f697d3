"""Random small programs, correct or with one planted fault, never get a wrong verdict."""

import time
import uuid
from contextlib import suppress
from fcntl import LOCK_EX, flock

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from sweep.programs import call, kinds, step

from resume_conformance.harness.sweep.summary import exit_status

# Each fault, and a finding that it must give.
FAULTS = {
    "": "",
    "no key": "no-key",
    "a key that is not saved": "key-changed",
    "marked done before it is sent": "effect-lost",
    "an amount that is added again": "effect-changed",
    "sent before the answer": "unanswered",
    "never sent": "too-few",
}
CALLS = st.fixed_dictionaries(
    {
        "method": st.sampled_from(["POST", "PATCH", "PUT", "DELETE"]),
        "key": st.sampled_from(["run", "saved"]),
        "extra": st.sampled_from(["nothing", "saved id", "saved time", "last response"]),
        "reads_first": st.booleans(),
        "remembers": st.booleans(),
    }
)


def program_of(calls, asks, fault):
    """Its last call has the fault, and if it `asks` comes after the answer."""

    def send(run, number, how, last_id):
        name, broken = f"c{number}", fault if number == len(calls) - 1 else ""
        key = run.id + name if how["key"] == "run" else step(run, f"{name}-key", uuid.uuid4)
        key = {"no key": None, "a key that is not saved": str(uuid.uuid4())}.get(broken, key)
        makers = {"saved id": uuid.uuid4, "saved time": time.time, "last response": lambda: last_id}
        body = {"amount": 100, "extra": step(run, f"{name}-extra", makers.get(how["extra"], str))}
        if how["reads_first"]:
            call(run, f"/{name}", method="GET")
        if broken == "an amount that is added again":
            with (run.state_dir / "cart").open("a") as cart:
                cart.write("x")
                body["amount"] *= cart.tell()
        if broken == "marked done before it is sent":
            if (run.state_dir / name).exists():
                return ""
            step(run, name, str)
        method = "POST" if broken else how["method"]
        return "" if broken == "never sent" else call(run, f"/{name}", key, method, **body)

    def go_on(run):
        with (run.state_dir / "lock").open("w") as lock:
            flock(lock, LOCK_EX)
            last_id = ""
            for number, how in enumerate(calls):
                waits = asks and number == len(calls) - 1 and fault != "sent before the answer"
                if waits and not (run.state_dir / "yes").exists():
                    return
                arguments = (run, number, how, last_id)
                if how["remembers"] or number == len(calls) - 1:
                    last_id = step(run, f"done{number}", lambda a=arguments: send(*a))
                else:
                    last_id = send(*arguments)

    def reply(run):
        with suppress(FileExistsError):
            (run.state_dir / "yes").touch(exist_ok=False)
        go_on(run)

    return go_on, go_on, reply if asks else None


@settings(max_examples=30, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(CALLS, min_size=1, max_size=3), st.booleans(), st.sampled_from(["", "", *FAULTS]))
def test_no_wrong_verdict(crash_sweep, monkeypatch, calls, asks, fault):
    monkeypatch.setattr("resume_conformance.harness.sweep.driver.LATE_CALLS_LIMIT", 0.1)
    asks = asks or fault == "sent before the answer"
    last = {"path": f"/c{len(calls) - 1}", "times": 1, "needs-approval": asks}
    options = {"config": {"route": [last]}, "workers": 2, "thorough": False, "check": False}
    results = crash_sweep(*program_of(calls, asks, fault), **options)
    assert exit_status(results) == (1 if fault else 0)
    assert FAULTS[fault] in kinds(results) if fault else not kinds(results)
