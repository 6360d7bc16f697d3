"""`bisect`, on a local folder of tiny wheels. A release's `MODE` says how its engine behaves."""

import json
import shlex
import socket
import zipfile

import pytest
from support import command, results_in

KILL = "linear/kill-between-steps"
ADAPTER = """
import os
from resume_conformance import Target
from resume_conformance.adapters.reference.engine import Engine

class Tiny(Engine):
    def __init__(self):
        super().__init__()
        from tiny import MODE
        self.mode = MODE

    def recover(self, run):
        forgets = self.mode == "forgets"
        if self.mode == "racy":
            with open(os.environ["RECOVERIES"], "a") as count:
                count.write("x")
                forgets = count.tell() % 4 == 0
        return self.begin() if forgets else super().recover(run)

def resume_conformance_targets():
    return [Target("tiny/one", "conftest:Tiny", requires=["tiny>=1.9"])]
"""
# name, version, day of March 2026, source, requirement
RELEASES = [
    ("part", "1", 1, "", ""),
    ("part", "2", 6, "", ""),
    ("part", "3", 20, "", ""),
    ("client", "1", 1, "", ""),
    ("tiny", "1.7", 1, "import client; MODE = 'fine'", "client; extra == 'client'"),
    ("tiny", "1.8", 2, "MODE = 'fine'", "part"),
    ("tiny", "1.9", 3, "MODE = 'fine'", "part"),
    ("tiny", "1.10", 4, "", "part"),
    ("tiny", "1.11", 5, "MODE = 'fine'", "part>9"),
    ("tiny", "2.0rc1", 6, "MODE = 'fine'", "part"),
    ("tiny", "2.0", 7, "MODE = 'forgets'", "part"),
    ("tiny", "2.1", 8, "MODE = 'fine'", "part"),
    ("tiny", "2.2", 9, "MODE = 'racy'", "part"),
]


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    """Each package's folder holds its wheels, and a page that lists them with their dates."""
    index = tmp_path_factory.mktemp("index")
    for name, version, day, source, needs in RELEASES:
        (index / name).mkdir(exist_ok=True)
        file, info = f"{name}-{version}-py3-none-any.whl", f"{name}-{version}.dist-info"
        metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
        metadata += "Provides-Extra: client\n"
        with zipfile.ZipFile(index / name / file, "w") as wheel:
            wheel.writestr(f"{name}.py", source)
            wheel.writestr(f"{info}/METADATA", metadata + (needs and f"Requires-Dist: {needs}\n"))
            wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
            wheel.writestr(f"{info}/RECORD", "")
        with (index / name / "index.html").open("a") as page:
            page.write(f'<a href="{file}" data-upload-time="2026-03-{day:02}T12:00:00Z">{file}</a>')
    return index


@pytest.fixture
def cli(tmp_path, index):
    (tmp_path / "conftest.py").write_text(ADAPTER)
    usual = {
        "UV_DEFAULT_INDEX": index.as_uri(),
        "XDG_CACHE_HOME": str(index / "cache"),
        "RECOVERIES": str(tmp_path / "recoveries"),
    }
    return lambda *words, **env: command(*words, cwd=tmp_path, env=usual | env)


def bisect(old, new, scenario=KILL):
    return "bisect", "--target", "tiny", "--scenario", scenario, f"tiny=={old}", f"tiny=={new}"


def test_it_finds_the_step_around_releases_that_cannot_be_tested(cli, tmp_path):
    done = cli(*bisect("1.8", "2.0"))
    assert done.returncode == 0, done.output
    assert "5 releases from tiny 1.8 to 2.0" in done.output
    assert "1.10 (2026-03-04): skipped, because the adapter cannot drive it" in done.output
    assert "1.11 (2026-03-05): skipped, because it does not install" in done.output
    assert "changed between tiny 1.9 and tiny 2.0: PC pass -> fail (worse)" in done.output
    assert "a release that was skipped: 1.10, 1.11." in done.output
    assert "may be the cause: part 1 -> 2." in done.output
    assert [row["id"] for row in results_in(tmp_path)["targets"]] == [
        "tiny/one@1.9",
        "tiny/one@2.0",
    ]
    shown = [shlex.split(line)[1:] for line in done.stdout.splitlines()[-2:]]
    assert [cli(*words, "--strict").returncode for words in shown] == [0, 1]


def test_a_saved_scenario_that_got_better_on_an_index_without_dates(cli, tmp_path, index):
    steps = [{"type": "step", "name": name} for name in "abc"]
    saved = {"format": 1, "id": "mine/kill", "workflow": {"blocks": steps}}
    saved["faults"] = [{"kind": "kill-on-entry", "at": "c"}]
    (tmp_path / "mine.json").write_text(json.dumps(saved))
    (tmp_path / "empty").mkdir()
    folders = {
        "UV_DEFAULT_INDEX": (tmp_path / "empty").as_uri(),
        "UV_FIND_LINKS": f"{index / 'tiny'},{index / 'part'}",
    }
    done = cli(*bisect("2.0", "2.1", "mine.json"), **folders)
    assert done.returncode == 0, done.output
    assert "gives no upload date for 2 of them" in done.output
    assert "PC fail -> pass (better)" in done.output
    assert "No other package moved" in done.output
    assert "replay mine.json --target tiny/one --with tiny==2.1" in done.stdout.splitlines()[-1]


def test_a_pinned_release_gets_the_extras_that_its_target_requires(cli, tmp_path):
    (tmp_path / "conftest.py").write_text(ADAPTER.replace("tiny>=1.9", "tiny[client]>=1.9"))
    done = cli("run", "--target", "tiny", "--scenario", KILL, "--with", "tiny==1.7", "--strict")
    assert done.returncode == 0, done.output
    assert results_in(tmp_path)["targets"][0]["versions"]["tiny"] == "1.7"


def test_a_race_gives_every_release_more_tries(cli, tmp_path):
    done = cli(*bisect("2.1", "2.2"))
    assert "(5 of 20 tries failed)" in done.output
    assert "PC pass -> fail (worse)" in done.output
    assert [trial["tries"] for trial in results_in(tmp_path)["trials"]] == [20, 20]
    assert "--repeat 20" in done.stdout.splitlines()[-1]


def test_ends_that_agree_and_a_release_candidate_before_its_final(cli, tmp_path):
    done = cli(*bisect("1.8", "1.9"))
    assert (done.returncode, "tiny 1.8 and tiny 1.9 agree: PC pass" in done.output) == (1, True)
    assert cli(*bisect("2.0rc1", "2.0")).returncode == 0
    rows = [row["id"] for row in results_in(tmp_path)["targets"]]
    assert rows == ["tiny/one@2.0rc1", "tiny/one@2.0"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (bisect("1.8", "7"), "The package index has no tiny 7"),
        (bisect("1.10", "1.9"), "Give the older release first"),
        (bisect("1.*", "2.0"), "is not one release"),
        (bisect("1.10", "2.0"), "tiny 1.10 cannot be tested"),
        (bisect("1.8", "2.0", "linear"), "bisect takes one scenario"),
        ((*bisect("1.8", "2.0")[:-1], "part==2"), "different packages"),
        (("run", "--with", "tiny", "--exclude-newer", "March"), "must be a day"),
    ],
)
def test_wrong_usage_gets_a_plain_message(cli, words, message):
    done = cli(*words)
    assert (done.returncode, message in done.output) == (2, True), done.output
    assert "Traceback" not in done.output


def test_an_index_that_cannot_be_reached(cli):
    # Bound and not listening, so the port is ours and refuses.
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{closed.getsockname()[1]}/simple"
        direct = {"UV_HTTP_RETRIES": "0", "NO_PROXY": "*", "no_proxy": "*"}
        done = cli(*bisect("1.8", "2.0"), UV_DEFAULT_INDEX=address, **direct)
    assert (done.returncode, "index cannot be read" in done.output) == (2, True), done.output
