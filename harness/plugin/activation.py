"""Sets the plugin up in pytest's controller, or in one of xdist's workers."""

import sys
from pathlib import Path

import msgspec
import pytest

from resume_conformance.harness.planning.config import Config, resolve_config
from resume_conformance.harness.planning.options import OPTIONS
from resume_conformance.harness.planning.plan import make_plan
from resume_conformance.harness.plugin.collection import Collection, node_targets
from resume_conformance.harness.plugin.vanished import VanishedTrial
from resume_conformance.reports.baseline import Baseline, load_baseline
from resume_conformance.reports.errors import InputError
from resume_conformance.reports.text import printable

WORKER_INPUT = "resume_conformance"
EXIT_USAGE = 2


class Briefing(msgspec.Struct):
    """What xdist's workers are sent, since they may share no folder with the controller."""

    config: Config
    baseline: Baseline | None
    vanished: list[VanishedTrial]


def activate(config: pytest.Config) -> None:
    try:
        if workerinput := getattr(config, "workerinput", None):
            _activate_worker(config, msgspec.json.decode(workerinput[WORKER_INPUT], type=Briefing))
        else:
            _activate_controller(config)
    except InputError as error:
        pytest.exit("\n".join(map(printable, str(error).splitlines())), EXIT_USAGE)


def _activate_worker(config: pytest.Config, briefing: Briefing) -> None:
    plan = make_plan(briefing.config, config.pluginmanager.get_plugins(), say=lambda _: None)
    collection = Collection(config, plan, briefing.baseline)
    # Only the controller knows the patterns that the user gave.
    collection.vanished = briefing.vanished
    config.pluginmanager.register(collection)


def _activate_controller(config: pytest.Config) -> None:
    # Workers draw no report, so only the controller pays for these imports.
    from resume_conformance.harness.plugin.controller import Controller
    from resume_conformance.reports.output import check_writable

    given = {name: config.getoption(f"--resume-{name}") for name in OPTIONS}
    given["target"] = given["target"] or node_targets(config.args)
    options = resolve_config(given, Path.cwd())
    baseline = None
    if options.baseline and (Path(options.baseline).exists() or not options.update_baseline):
        baseline = load_baseline(Path(options.baseline))
    plugins = config.pluginmanager.get_plugins()
    plan = make_plan(options, plugins, say=lambda line: print(line, file=sys.stderr))
    gate = None if options.update_baseline else baseline
    collection = Collection(config, plan, gate)
    if not config.getoption("collectonly"):
        check_writable(Path(options.out))
        ids = tuple(target.id for target in plan.targets)
        settled = msgspec.structs.replace(options, target=ids, against="")
        briefing = Briefing(settled, gate, collection.vanished)
        workerinput = {WORKER_INPUT: msgspec.json.encode(briefing)}
        controller = Controller(config, plan, gate, collection.vanished, workerinput)
        config.pluginmanager.register(controller)
    config.pluginmanager.register(collection)
