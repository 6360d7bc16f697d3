"""`new-adapter --agent`, and the adapter in docs/agent-adapters.md."""

import re

from support import ROOT, command, pytest_run, verdicts_in

from resume_conformance.harness.cli.main import main


def test_the_pages_adapter_is_short_and_passes_what_it_supports(tmp_path):
    page = (ROOT / "docs" / "agent-adapters.md").read_text()
    (code,) = re.findall(r"^```python\n(.*?)^```", page, re.S | re.M)
    assert len(code.splitlines()) <= 40
    (tmp_path / "conftest.py").write_text(code)
    done = command("run", "--target=sample/agent", cwd=tmp_path)
    found = {scenario: set(v.values()) for (_, scenario), v in verdicts_in(tmp_path).items()}
    assert set.union(*found.values()) == {"pass", "unsupported"}, done.output
    for name in ("lagging-store", "kill-after-reply", "partial-answer", "new-message"):
        assert found[f"agent/{name}"] == {"pass"}


def test_the_new_package_passes_its_own_test(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main(["new-adapter", "acme", "--agent", "--out", "package"]) == 0
    source = tmp_path / "package" / "src"
    assert not list(source.rglob("sample_engine.py"))
    # This stands for its installation, which the test of the other kind of package covers.
    (info := source / "acme-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: acme\nVersion: 1\n")
    entry = "acme = resume_conformance_acme.targets"
    (info / "entry_points.txt").write_text(f"[resume_conformance]\n{entry}\n")
    done = pytest_run(cwd=source.parent, env={"PYTHONPATH": str(source)})
    assert done.returncode == 0, done.output
