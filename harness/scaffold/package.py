"""Writes the package of a new adapter."""

import keyword
import os
import re
import sys
import tempfile
from collections.abc import Collection
from importlib.resources import files
from pathlib import Path

from jinja2 import StrictUndefined, Template

from resume_conformance.harness.processes.node import OLDEST
from resume_conformance.reports.errors import InputError

MAX_NAME = 40
_NAME = re.compile(r"[a-z][a-z0-9]*(-[a-z0-9]+)*")
# Wheels leave out dot-folders, so the templates lie flat and are given their places here.
_SOURCES = {
    "pyproject.toml": "pyproject.toml.jinja",
    "README.md": "README.md.jinja",
    ".gitignore": "gitignore.jinja",
    ".github/workflows/conformance.yml": "workflow.yml.jinja",
    "src/{module}/__init__.py": "init.py.jinja",
    "src/{module}/targets.py": "targets.py.jinja",
    "tests/test_conformance.py": "test.py.jinja",
}
_FOR_GRAPH = {
    "src/{module}/adapter.py": "adapter.py.jinja",
    "src/{module}/sample_engine.py": "sample_engine.py",
}
_FOR_AGENT = {
    "src/{module}/adapter.py": "agent_adapter.py.jinja",
    "src/{module}/sample_agent.py": "sample_agent.py",
}
_JS_SOURCES = {
    "package.json": "js_package.json.jinja",
    "README.md": "js_README.md.jinja",
    ".gitignore": "js_gitignore.jinja",
    "conftest.py": "js_conftest.py.jinja",
    "types/api.mjs": "../../adapters/node/api.mjs",
    "types/types.d.ts": "../../adapters/node/types.d.ts",
}
_JS_FOR_GRAPH = {"adapter.mjs": "adapter.mjs", "sample_engine.mjs": "sample_engine.mjs"}
_JS_FOR_AGENT = {"adapter.mjs": "agent_adapter.mjs", "sample_agent.mjs": "sample_agent.mjs"}


def plain_name(name: str) -> str:
    return name.lower().replace("_", "-")


def checked_name(given: str, taken: Collection[str]) -> str:
    """The framework's name as its targets' ids will have it."""
    name = plain_name(given)
    if not (given.isascii() and _NAME.fullmatch(name)) or len(name) > MAX_NAME:
        raise InputError(
            f"{given!r:.60} is not a framework's name. Give up to {MAX_NAME} ASCII letters, digits "
            "and single hyphens, beginning with a letter, as in acme-flow, and no path: "
            "--out chooses the folder."
        )
    identifier = name.replace("-", "_")
    clashes = {
        "a Python keyword": keyword.iskeyword(identifier),
        "a module of Python's standard library": identifier in sys.stdlib_module_names,
        "taken by an installed adapter": name in map(plain_name, taken),
    }
    for what, clashing in clashes.items():
        if clashing:
            raise InputError(f"{name} is {what}. Choose another name, such as my-{name}.")
    return name


def write_package(name: str, folder: Path, agent: bool = False, js: bool = False) -> None:
    """The folder appears whole, or not at all."""
    if os.path.lexists(folder):
        raise InputError(
            f"{folder} exists, and nothing was written. Move it, or choose another with --out."
        )
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".new-adapter-", dir=folder.parent) as scratch:
            draft = Path(scratch, "package")
            for path, text in _rendered(name, agent, js).items():
                (draft / path).parent.mkdir(parents=True, exist_ok=True)
                (draft / path).write_text(text, encoding="utf-8")
            draft.rename(folder)
    except OSError as error:
        raise InputError(
            f"{folder} could not be written: {error.strerror}. Choose another folder with --out."
        ) from None


def _rendered(name: str, agent: bool, js: bool) -> dict[str, str]:
    module = f"resume_conformance_{name.replace('-', '_')}"
    words = {"name": name, "module": module, "adapter": f"{name.title().replace('-', '')}Adapter"}
    rendered = {}
    sources = _SOURCES | (_FOR_AGENT if agent else _FOR_GRAPH)
    if js:
        sources = _JS_SOURCES | (_JS_FOR_AGENT if agent else _JS_FOR_GRAPH)
        words["node"] = ".".join(map(str, OLDEST))
    for path, source in sources.items():
        text = files(__package__).joinpath(source).read_text(encoding="utf-8")
        if source.endswith(".jinja"):
            template = Template(
                text, undefined=StrictUndefined, keep_trailing_newline=True, trim_blocks=True
            )
            text = template.render(words, agent=agent, sample="agent" if agent else "engine")
        rendered[path.format(module=module)] = text
    return rendered
