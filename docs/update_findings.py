"""Writes docs/findings.md from the causes that this project's targets declare."""

import json
import re
import textwrap
import tomllib
from collections.abc import Iterator
from importlib import import_module
from inspect import cleandoc
from pathlib import Path

from resume_conformance import Known, Target

ROOT = Path(__file__).parent.parent
PAGE = ROOT / "docs" / "findings.md"
OPENING = """\
# Findings

<!-- docs/update_findings.py writes this page from each adapter's known_issues.py. -->

These are the causes behind the matrix's failures, at the versions in `constraints.txt`,
`constraints-newest.txt` and `package.json`. Reports name them by the same ids. A reproduction uses
only the framework, and exits 0 if the behaviour showed. Advice is proved when a target applies it
and passes the scenario that fails without it.

"Since" names the first release on which a cause shows, each installed with the dependencies of its
own day. "Or earlier" means that it shows on the oldest release that the adapter supports."""


def own_targets() -> list[Target]:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    plugins = map(import_module, project["entry-points"]["resume_conformance"].values())
    return [target for plugin in plugins for target in plugin.resume_conformance_targets()]


def page() -> str:
    pins = [(ROOT / name).read_text() for name in ("constraints-newest.txt", "constraints.txt")]
    versions = dict(re.findall(r"(?m)^(\S+)==(\S+)", "".join(pins)))
    versions |= json.loads((ROOT / "package.json").read_text())["devDependencies"]
    causes: dict[str, dict[str, Known]] = {}
    sections: dict[str, list[str]] = {}
    headings: dict[str, str] = {}
    for target in own_targets():
        for known in target.known:
            if known.id and not target.workaround_for:
                if known.id not in causes:
                    package = re.findall(r"@?[\w./-]+", target.requires[0].removeprefix("npm:"))[0]
                    heading = f"## {package} {versions.get(package, '')}".strip()
                    headings.setdefault(target.framework, heading)
                    sections.setdefault(target.framework, []).append(known.id)
                causes.setdefault(known.id, {}).setdefault(target.id, known)
    blocks = [OPENING]
    for framework, ids in sections.items():
        blocks += [headings[framework], *(block for id_ in ids for block in _cause(causes[id_]))]
    return "\n\n".join(blocks) + "\n"


def _cause(by_target: dict[str, Known]) -> Iterator[str]:
    known = next(iter(by_target.values()))
    yield f"### {known.title}"
    for paragraph in cleandoc(known.explanation).split("\n\n"):
        yield paragraph if paragraph.startswith("|") else _wrapped(paragraph)
    if shown := next(((id_, k.example) for id_, k in by_target.items() if k.example), None):
        target, example = shown
        verb = f"replay {example}" if example.endswith(".json") else f"run --scenario {example}"
        yield f"    resume-conformance {verb} --target {target}"
    facts = {
        "Id": f"`{known.id}`",
        "Targets": _names(list(by_target)),
        "Since": known.since,
        "Announced": known.announced and f"<{known.announced}>",
        "Reported": known.upstream_report and f"<{known.upstream_report}>",
        "Reproduction": known.reproduction
        and f"[{Path(known.reproduction).name}](../{known.reproduction})",
        "Advice": f"{known.advice} {_proof(by_target)}",
    }
    yield "\n".join(_wrapped(f"- {name}: {fact}", "  ") for name, fact in facts.items() if fact)


def _proof(by_target: dict[str, Known]) -> str:
    proofs = list(dict.fromkeys(k.workaround for k in by_target.values() if k.workaround))
    if not proofs:
        return "**Not proved.**"
    others = [id_ for id_, known in by_target.items() if not known.workaround]
    return f"**Proved** by {_names(proofs)}" + (
        f", but not for {_names(others)}." if others else "."
    )


def _names(ids: list[str]) -> str:
    return ", ".join(f"`{id_}`" for id_ in ids)


def _wrapped(text: str, indent: str = "") -> str:
    return textwrap.fill(
        " ".join(text.split()),
        100,
        subsequent_indent=indent,
        break_long_words=False,
        break_on_hyphens=False,
    )


if __name__ == "__main__":
    PAGE.write_text(page())
