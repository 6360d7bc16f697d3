"""Two bugs that langgraph-checkpoint-redis once had are found. This installs those releases."""

import shutil
import threading

import pytest
from support import ROOT, command, results_in

fakeredis = pytest.importorskip("fakeredis")


@pytest.fixture(scope="module")
def redis_url():
    server = fakeredis.TcpFakeServer(("127.0.0.1", 0))
    server.daemon_threads = True
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield f"redis://127.0.0.1:{server.server_address[1]}"
    server.shutdown()


LOST_SEND = {
    (f"langgraph/{profile}", "fan-out/at-run-time", "saver-lost-send")
    for profile in ("custom", "custom-async")
}
LOST_PAUSE = {("langgraph/custom-async", "approval/slow-store", "saver-lost-early-writes")}


@pytest.mark.parametrize(
    ("release", "expected"), [("0.2.0", LOST_SEND), ("0.3.0", LOST_PAUSE), ("0.3.1", set())]
)
def test_a_release_fails_where_it_had_its_bug(tmp_path, redis_url, release, expected):
    shutil.copy(ROOT / "examples" / "savers" / "on_shallow_redis.py", tmp_path)
    done = command(
        *("run", "--langgraph-saver=on_shallow_redis:make", "--against=langgraph/sync"),
        *("--scenario=fan-out/at-run-time", "--scenario=approval/slow-store"),
        f"--with=langgraph-checkpoint-redis=={release}",
        cwd=tmp_path,
        env={"REDIS_URL": redis_url},
    )
    assert done.returncode == bool(expected), done.output
    trials = results_in(tmp_path)["trials"]
    found = {(t["target"], t["scenario"], f["cause"]) for t in trials for f in t["findings"]}
    assert found >= expected if expected else not found
