"""Loads an adapter, checks its form, and says what it can do."""

import inspect
import platform
import re
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from importlib import import_module, metadata
from pkgutil import resolve_name
from typing import Any

from resume_conformance.adapters.agent_api import AgentAdapter
from resume_conformance.adapters.api import Adapter, AdapterMistake
from resume_conformance.harness.worker.messages import Description
from resume_conformance.scenarios.graph.workflow import Step


def import_adapter(module: str) -> None:
    try:
        import_module(module)
    except ModuleNotFoundError as error:
        if error.name and f"{module}.".startswith(f"{error.name}."):
            raise AdapterMistake(
                f"the factory's module {module} was not found. Correct its name in the Target, "
                "install it, or add its folder to `search_path`."
            ) from None
        raise AdapterMistake(
            f"importing {module} failed: {error}. Install what provides it, "
            "and name that in the Target's `requires`."
        ) from None
    except SyntaxError as error:
        raise AdapterMistake(f"importing {module} failed: {error}. Mend that line.") from None


def load_adapter(factory: str, options: Mapping[str, Any]) -> Adapter:
    import_adapter(factory.partition(":")[0])
    try:
        make = resolve_name(factory)
    except (AttributeError, ValueError) as error:
        raise AdapterMistake(
            f"the factory {factory!r} was not found ({error}). Give it as 'module:ClassName'."
        ) from None
    if not callable(make):
        raise AdapterMistake(
            f"the factory {factory} is an instance of {type(make).__name__}. Name the class."
        )
    if isinstance(make, type):
        _check_derives(factory, make)
    try:
        adapter: Adapter = make(**options)
    except TypeError:
        _check_options(factory, make, options)
        raise
    _check_derives(factory, type(adapter))
    return adapter


def _check_options(factory: str, make: Callable[..., Any], options: Mapping[str, Any]) -> None:
    try:
        inspect.signature(make).bind(**options)
    except TypeError as error:
        raise AdapterMistake(
            f"{factory} does not take the Target's `options` ({error}). They are its only "
            "arguments: set up the framework in `def open(self, run)`."
        ) from None


def check_step_call(step: object, state: object) -> None:
    if not isinstance(step, Step):
        raise AdapterMistake(
            f"run.step was given a {type(step).__name__} as its step. Pass the Step in "
            "`link.node`; for a Nested, wire up run.links(link.node.workflow)."
        )
    if not hasattr(state, "get"):
        raise AdapterMistake(
            f"run.step was given a {type(state).__name__} as the state. "
            "Pass a mapping of the fields, such as dict(model)."
        )


def _base(adapter: Adapter) -> type[Adapter]:
    return AgentAdapter if isinstance(adapter, AgentAdapter) else Adapter


def overrides(adapter: Adapter, method: str) -> bool:
    return getattr(type(adapter), method) is not getattr(_base(adapter), method)


def describe(adapter: Adapter) -> Description:
    _check_methods(adapter)
    _check_attributes(adapter)
    methods = (name for name, _ in inspect.getmembers(_base(adapter), inspect.isfunction))
    return Description(
        name=type(adapter).__name__,
        kind="agent" if isinstance(adapter, AgentAdapter) else "graph",
        operations=[name for name in methods if overrides(adapter, name)],
        supports=list(map(str, adapter.supports)),
        lacks={str(ability): why for ability, why in adapter.lacks.items()},
        recovery_delay=adapter.recovery_delay,
        delivery_delay=adapter.delivery_delay,
    )


def versions(requirements: Collection[str]) -> dict[str, str]:
    found = {}
    for requirement in requirements:
        name = re.split(r"[^\w.-]", requirement, maxsplit=1)[0]
        with suppress(metadata.PackageNotFoundError):
            found[name] = metadata.version(name)
    return found | {"python": platform.python_version()}


def _check_derives(factory: str, kind: type) -> None:
    if not issubclass(kind, Adapter):
        raise AdapterMistake(
            f"{factory} makes a {kind.__name__}, which is not an adapter. "
            "Derive its class from resume_conformance.Adapter."
        )


def _check_attributes(adapter: Adapter) -> None:
    owner = type(adapter).__name__
    supports, lacks = adapter.supports, adapter.lacks
    if isinstance(supports, str) or not isinstance(supports, Collection):
        raise AdapterMistake(f"{owner}.supports is {supports!r:.60}. Make it a list of abilities.")
    if not isinstance(lacks, Mapping) or not all(isinstance(why, str) for why in lacks.values()):
        raise AdapterMistake(f"{owner}.lacks is {lacks!r:.60}. Map each ability to a reason.")
    for name in ("recovery_delay", "delivery_delay"):
        delay = getattr(adapter, name)
        if not isinstance(delay, int | float) or not 0 <= delay < float("inf"):
            raise AdapterMistake(f"{owner}.{name} is {delay!r:.60}. Make it a number of seconds.")


def _check_methods(adapter: Adapter) -> None:
    owner = type(adapter).__name__
    for name, method in inspect.getmembers(base := _base(adapter), inspect.isfunction):
        parameters = list(inspect.signature(method).parameters)
        form = f"`def {name}({', '.join(parameters)})`"
        if not overrides(adapter, name):
            if name == "start" or (name == "recover" and base is Adapter):
                raise AdapterMistake(f"{owner} has no `{name}` method. Add {form}.")
            continue
        try:
            inspect.signature(getattr(adapter, name)).bind(*parameters[1:])
        except TypeError as error:
            raise AdapterMistake(
                f"{owner}.{name} has the wrong signature ({error}). Write it as {form}."
            ) from None
        _check_kind(f"{owner}.{name}", getattr(adapter, name), serves=name == "serve")


def _check_kind(name: str, method: object, serves: bool) -> None:
    yields = inspect.isgeneratorfunction(method) or inspect.isasyncgenfunction(method)
    if not serves:
        if yields:
            raise AdapterMistake(f"{name} yields, so its body never runs. Use `return`.")
        return
    inner = inspect.unwrap(method)  # type: ignore[arg-type]
    if yields or inspect.iscoroutinefunction(inner) or inspect.isasyncgenfunction(inner):
        raise AdapterMistake(
            f"{name} gives no context manager. Make it a plain `def` under @contextmanager."
        )
