"""Finds targets through pluggy: in installed packages, and in a conftest.py."""

import json
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from importlib import metadata
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType

import pluggy

from resume_conformance.adapters.target import Known, Target
from resume_conformance.harness.processes.node import is_npm
from resume_conformance.reports.errors import InputError

GROUP = "resume_conformance"
HOOK = "resume_conformance_targets"
_ID = re.compile(r"[^/\s:@]+/[^/\s:@]+")
_FACTORY = re.compile(r"\w[\w.-]*:\w[\w.]*")


class _Spec:
    @pluggy.HookspecMarker(GROUP)
    def resume_conformance_targets(self) -> Iterable[Target]:
        """The targets that a plugin offers. It must not import their frameworks."""
        return ()


class _Manager(pluggy.PluginManager):
    def parse_hookimpl_opts(self, plugin: object, name: str) -> pluggy.HookimplOpts | None:
        # Known by its name, with no marker, so that an adapter's module need not import pluggy.
        return pluggy.HookimplOpts(**{}) if name == HOOK else None  # type: ignore[typeddict-item]


@dataclass
class Discovered:
    """A plugin that fails to load spoils only itself, and is named in `broken`."""

    targets: dict[str, Target] = field(default_factory=dict)
    broken: list[str] = field(default_factory=list)
    built_in: set[str] = field(default_factory=set)


def discover(folder: Path | None, loaded: Iterable[object] = ()) -> Discovered:
    """`loaded` are pytest's plugins, among them the conftest.py files that it has read."""
    found = Discovered()
    manager = _Manager(GROUP)
    manager.add_hookspecs(_Spec)
    for entry in sorted(metadata.entry_points(group=GROUP), key=_shipped_first):
        try:
            if not manager.is_registered(plugin := entry.load()):
                manager.register(plugin, entry.value)
            if not hasattr(plugin, HOOK):
                found.broken.append(f"The plugin {entry.value} has no function {HOOK}().")
        except Exception as error:
            found.broken.append(f"The plugin {entry.value} did not load: {error!r}.")
    local = _local_plugins(folder, loaded) if folder else []
    for module in local:
        try:
            if not manager.is_registered(module):
                manager.register(module, str(module.__file__))
        except pluggy.PluginValidationError:
            raise InputError(f"{module.__file__}: {HOOK}() must take no arguments.") from None
    owners: dict[str, str] = {}
    for name, plugin in manager.list_name_plugin():
        # Each plugin is called alone, so that one's mistake spoils no other.
        hook = manager.subset_hook_caller(HOOK, manager.get_plugins() - {plugin})
        own = Path(vars(plugin)["__file__"]).parent if plugin in local else None
        for target in _offered(hook, name, found.broken, own) if hasattr(plugin, HOOK) else ():
            if (key := target.id.lower()) in owners:
                again = "twice" if owners[key] == name else f"by {owners[key]} and"
                raise InputError(
                    f"The target {target.id} is declared {again} by {name}. "
                    "Give one of them another id."
                )
            owners[key] = name
            found.targets[target.id] = target
            if name.startswith(f"{GROUP}."):
                found.built_in.add(target.id)
    return found


def installed_frameworks() -> set[str]:
    """The names that installed plugins have taken, whether or not they load."""
    named = {entry.name for entry in metadata.entry_points(group=GROUP)}
    return named | {target.framework for target in discover(None).targets.values()}


def _shipped_first(entry: metadata.EntryPoint) -> tuple[bool, bool, str]:
    return entry.name != "reference", not entry.value.startswith(f"{GROUP}."), entry.name


def _local_plugins(folder: Path, loaded: Iterable[object]) -> list[ModuleType]:
    modules = [m for m in loaded if isinstance(m, ModuleType) and HOOK in vars(m)]
    conftest = folder / "conftest.py"
    if not conftest.is_file() or any(conftest.samefile(str(m.__file__)) for m in modules):
        return sorted(modules, key=lambda module: str(module.__file__))
    if HOOK.encode() not in conftest.read_bytes():
        return modules
    spec = spec_from_file_location("conftest", conftest)
    assert spec and spec.loader
    sys.path.append(str(folder))
    sys.modules[spec.name] = module = module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except Exception as error:
        raise InputError(
            f"{conftest} could not be imported: {type(error).__name__}: {error}. "
            f"`python {conftest.name}` shows where."
        ) from None
    return [*modules, module]


def _offered(
    hook: pluggy.HookCaller, name: str, broken: list[str], own_folder: Path | None
) -> Iterator[Target]:
    """A mistake in the user's own conftest.py stops the run, since it is what they came for."""
    try:
        returned = next(iter(hook()), None)
        if isinstance(returned, str) or not isinstance(returned, Iterable):
            raise InputError(f"it returned {type(returned).__name__}, not a list.")
        targets = [_checked(target) for target in returned]
    except Exception as error:
        cause = str(error) if isinstance(error, InputError) else f"{error!r}."
        message = f"{HOOK}() of {name} must return a list of Target: {cause}"
        if own_folder:
            raise InputError(message) from None
        broken.append(message)
        return
    # Workers must find a conftest.py, and what lies beside it, though it is not installed.
    beside = [str(own_folder)] if own_folder else []
    for target in targets:
        yield replace(target, search_path=(*target.search_path, *beside))


def _checked(target: object) -> Target:
    if not isinstance(target, Target):
        raise InputError(f"the list holds {target!r:.60}. Write Target(id, 'module:ClassName').")
    if not isinstance(target.id, str) or not _ID.fullmatch(target.id):
        raise InputError(f"the id {target.id!r} is not framework/profile, without spaces, : or @.")
    if not isinstance(target.factory, str) or not (
        target.on_node or _FACTORY.fullmatch(target.factory)
    ):
        raise InputError(
            f"the factory of {target.id} is {target.factory!r:.60}. "
            "Give it as a text, 'module:ClassName', with no path, or as the path of a .mjs file."
        )
    for name in ("requires", "also_report", "search_path", "preload", "user_must"):
        if not _holds_only(getattr(target, name), str):
            raise InputError(f"`{name}` of {target.id} must be a list of texts.")
    if any(is_npm(each) != target.on_node for each in (*target.requires, *target.also_report)):
        raise InputError(
            f"{target.id} mixes languages. The packages of a JavaScript adapter, and no others, "
            "begin with npm:, as in npm:zod."
        )
    for name in ("calls", "env"):
        mapping = getattr(target, name)
        if not isinstance(mapping, Mapping) or not _holds_only([*mapping, *mapping.values()], str):
            raise InputError(f"`{name}` of {target.id} must map texts to texts.")
    if target.kind not in ("graph", "agent"):
        raise InputError(f'`kind` of {target.id} must be "graph" or "agent".')
    if not _holds_only(target.known, Known):
        raise InputError(f"`known` of {target.id} must be a list of Known.")
    try:
        json.dumps(dict(target.options))
    except (TypeError, ValueError) as error:
        raise InputError(f"the options of {target.id} are not JSON: {error}.") from None
    return target


def _holds_only(items: object, kind: type) -> bool:
    return isinstance(items, list | tuple) and all(isinstance(item, kind) for item in items)
