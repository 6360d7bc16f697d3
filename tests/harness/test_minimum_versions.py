"""The oldest release that each adapter is known to drive."""

import tomllib
from importlib.metadata import version

from packaging.requirements import Requirement
from support import ROOT, command, results_in

from resume_conformance.harness.planning.discovery import discover

EXTRAS = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]


def minimums(requirements):
    parsed = (Requirement(text) for text in requirements)
    return {
        (r.name, next((s.version for s in r.specifier if s.operator == ">="), None))
        for r in parsed
        if r.name != "resume-conformance"
    }


def test_each_extra_has_a_minimum_and_each_target_has_that_of_an_extra():
    extras = minimums(r for name in EXTRAS.keys() - {"test", "lint"} for r in EXTRAS[name])
    assert [name for name, minimum in extras if minimum is None] == []
    found = discover(None)
    targets = [found.targets[id_] for id_ in found.built_in]
    needed = minimums(r for target in targets if not target.on_node for r in target.requires)
    # Some rows use an API that is newer than their extra's minimum.
    assert needed - extras == {
        ("agent-framework-core", "1.1.0"),
        ("agent-framework-core", "1.2.0"),
        ("agent-framework-openai", "1.1.0"),
        ("agno", "2.6.19"),
        ("crewai", "1.14.2"),
        ("crewai", "1.14.6"),
        ("crewai", "1.15.0"),
        ("crewai", "1.15.44"),
        ("langchain", "1.7.1"),
        ("langgraph", "1.2.20"),
        ("llama-index-workflows", "2.15.0"),
        ("pydantic-ai-slim", "2.78.0"),
        ("strands-agents", "1.51.0"),
    }


def test_crewai_is_left_out_on_the_python_that_it_does_not_support():
    [crewai] = map(Requirement, EXTRAS["crewai"])
    wanted = [crewai.marker.evaluate({"python_version": v}) for v in ("3.11", "3.13", "3.14")]
    assert wanted == [True, True, False]


def test_list_gives_the_command_for_a_target_that_is_not_installed(unruly):
    wanted = "resume-conformance run --target absent/one --with 'no-such-framework>=2'"
    assert wanted in command("list", cwd=unruly).output


def test_a_release_that_is_too_old_explains_an_error_and_stops_nothing_that_works(tmp_path):
    (tmp_path / "needy.py").write_text("from pluggy import Future")
    (tmp_path / "conftest.py").write_text(
        "from resume_conformance import Target\n"
        "ENGINE = 'resume_conformance.adapters.reference.engine:Engine'\n"
        "def resume_conformance_targets():\n"
        "    return [Target('old/broken', 'needy:Future', requires=['pluggy>=99']),\n"
        "            Target('old/working', ENGINE, requires=['pluggy>=99']),\n"
        "            Target('old/innocent', 'needy:Future', requires=['pluggy>=1'])]\n"
    )
    command("run", "--target", "old", "--scenario", "linear/clean", cwd=tmp_path)
    broken, working, innocent = results_in(tmp_path)["trials"]
    assert broken["reasons"]["LV"] == (
        f"pluggy {version('pluggy')} is too old for this adapter. "
        "The oldest release known to work is 99: pip install 'pluggy>=99'"
    )
    assert working["verdicts"]["LV"] == "pass"
    assert "ImportError" in innocent["reasons"]["LV"]
