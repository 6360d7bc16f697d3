"""`new-adapter --js`, and releases from npm."""

import pytest
from support import command, results_in, verdicts_in

from resume_conformance.harness.processes.node import find_node

pytestmark = pytest.mark.skipif(bool(find_node().lack), reason=find_node().lack)


@pytest.mark.parametrize("kind", [[], ["--agent"]], ids=["graph", "agent"])
def test_a_new_adapter_passes_what_it_supports(tmp_path, kind):
    assert command("new-adapter", "acme", "--js", *kind, cwd=tmp_path).returncode == 0
    folder = tmp_path / "resume-conformance-acme"
    done = command("run", "--target", "acme", "--strict", cwd=folder)
    assert done.returncode == 0, done.output
    passed = [each for each in verdicts_in(folder).values() if set(each.values()) == {"pass"}]
    assert len(passed) >= 15


def test_an_old_release_comes_with_the_dependencies_of_its_day_and_shows_its_race(tmp_path):
    """baseline-js.json has the same trial passing on the pinned release."""
    scenario = "approval/racing-replies-2"
    words = ["--with=npm:@mastra/core@1.55.0", "--target=mastra/workflow", f"--scenario={scenario}"]
    done = command("run", *words, cwd=tmp_path)
    assert verdicts_in(tmp_path)["mastra/workflow", scenario]["CO"] == "fail", done.output
    versions = results_in(tmp_path)["targets"][0]["versions"]
    assert (versions["@mastra/core"], versions["@mastra/libsql"]) == ("1.55.0", "1.18.0")
