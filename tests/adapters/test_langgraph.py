"""How a factory's result becomes a saver, for the forms that the example savers do not have."""

import asyncio
from contextlib import nullcontext
from types import SimpleNamespace

import pytest

from resume_conformance.adapters.api import AdapterMistake
from resume_conformance.scenarios.catalog.workflows import LINEAR
from resume_conformance.scenarios.graph.links import links
from resume_conformance.scenarios.graph.state import fields

custom = pytest.importorskip("resume_conformance.adapters.langgraph.custom")
InMemorySaver = pytest.importorskip("langgraph.checkpoint.memory").InMemorySaver


class RefusesSync(InMemorySaver):
    def get_tuple(self, config):
        raise NotImplementedError


class HoldsLoop(InMemorySaver):
    def __init__(self):
        super().__init__()
        self.loop = asyncio.get_running_loop()


class Unreachable(InMemorySaver):
    def get_tuple(self, config):
        raise ConnectionError


async def coroutine(folder):
    return RefusesSync()


async def async_generator(folder):
    yield InMemorySaver()


@pytest.fixture
def opened(monkeypatch, tmp_path):
    def open_(factory):
        monkeypatch.setattr(custom, "load_factory", lambda name: factory)
        adapter = custom.Custom("mine:make")
        asyncio.run(adapter.open(SimpleNamespace(store=tmp_path, **run)))
        return adapter

    run = {"workflow": LINEAR, "fields": fields(LINEAR), "links": lambda: links(LINEAR)}
    run["steps"] = lambda: LINEAR.steps
    return open_


@pytest.mark.parametrize(
    ("factory", "asynchronous"),
    [
        (lambda folder: InMemorySaver(), False),
        (lambda folder: Unreachable(), False),
        (lambda folder: RefusesSync(), True),
        (lambda folder: HoldsLoop(), True),
        (lambda folder: nullcontext(HoldsLoop()), True),
        (coroutine, True),
    ],
)
def test_a_saver_is_driven_through_the_half_that_it_has(opened, factory, asynchronous):
    assert opened(factory).asynchronous is asynchronous


@pytest.mark.parametrize(
    ("factory", "message"),
    [
        (lambda folder: None, "gave None, which is not a saver"),
        (lambda folder: InMemorySaver, "gave the class InMemorySaver"),
        (lambda folder: nullcontext("a path"), "gave str, which"),
        (lambda folder: (yield), "decorate it with @contextlib.contextmanager"),
        (async_generator, "asynccontextmanager"),
    ],
)
def test_what_is_not_a_saver_is_named(opened, factory, message):
    with pytest.raises(AdapterMistake, match=message):
        opened(factory)
