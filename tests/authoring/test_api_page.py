"""docs/api.md lists the public API, no more and no less."""

import inspect
import re
from typing import get_args

import pytest
from support import ROOT

import resume_conformance
from resume_conformance.harness.planning.discovery import GROUP, HOOK

PAGE = (ROOT / "docs" / "api.md").read_text()
FIRST_CELLS = " ".join(re.findall(r"^\| (.*?) \|", PAGE, re.M))


def test_the_page_lists_every_exported_name_and_no_other():
    assert sorted(re.findall(r"`(\w+)`", FIRST_CELLS)) == sorted(resume_conformance.__all__)
    assert all(hasattr(resume_conformance, name) for name in resume_conformance.__all__)
    assert f"group `{GROUP}`" in PAGE
    assert f"def {HOOK}()" in PAGE


@pytest.mark.parametrize("name", ["Target", "Known", "Adapter", "Run"])
def test_the_page_lists_every_member(name):
    kind = getattr(resume_conformance, name)
    methods = [member for member, value in vars(kind).items() if inspect.isfunction(value)]
    members = {m for m in (*kind.__annotations__, *methods) if not m.startswith("_")}
    assert set(re.findall(rf"`{name}\.(\w+)`", FIRST_CELLS)) == members


def test_the_tutorial_names_every_ability_or_the_method_that_gives_it():
    tutorial = (ROOT / "docs" / "adapters.md").read_text() + PAGE.partition("## Agents")[2]
    methods = {"questions": "reply", "unaddressed-reply": "reply_unaddressed"}
    for ability in get_args(resume_conformance.Ability):
        forms = (ability, methods.get(ability, ability.replace("-", "_")))
        assert any(re.search(rf'[`"]{form}[`"(]', tutorial) for form in forms), ability
