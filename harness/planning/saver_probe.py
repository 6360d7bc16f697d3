"""A script for the workers' interpreter: does a saver's factory exist, and which packages hold it?

It needs only the standard library. Its last line is JSON.
"""

import json
import sys
from collections.abc import Iterator
from importlib import import_module, metadata
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname


def probe(module_name: str) -> dict[str, object]:
    try:
        module = import_module(module_name)
    except ModuleNotFoundError as error:
        if f"{module_name}.".startswith(f"{error.name}."):
            return {"names": None}
        raise
    base = import_module("langgraph.checkpoint.base").BaseCheckpointSaver
    holders = [module, *(sys.modules[saver.__module__] for saver in _subclasses(base))]
    files = {Path(file).resolve() for m in holders if (file := getattr(m, "__file__", None))}
    return {
        "names": dir(module),
        "packages": sorted({d.name for d in metadata.distributions() if _holds(d, files)}),
    }


def _subclasses(base: type) -> Iterator[type]:
    direct: list[type] = base.__subclasses__()
    for subclass in direct:
        yield subclass
        yield from _subclasses(subclass)


def _holds(distribution: metadata.Distribution, files: set[Path]) -> bool:
    origin = json.loads(distribution.read_text("direct_url.json") or "{}")
    if origin.get("dir_info", {}).get("editable"):
        project = Path(url2pathname(urlsplit(origin["url"]).path)).resolve()
        return any(f.is_relative_to(project) and "site-packages" not in f.parts for f in files)
    root, record = (
        Path(str(distribution.locate_file(""))).resolve(),
        distribution.read_text("RECORD"),
    )
    listed = {line.partition(",")[0] for line in (record or "").splitlines()}
    return any(f.is_relative_to(root) and str(f.relative_to(root)) in listed for f in files)


if __name__ == "__main__":
    sys.path += sys.argv[2:]
    print("\n" + json.dumps(probe(sys.argv[1])))
