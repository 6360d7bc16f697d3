"""A LangGraph thread that survives crashes, duplicate requests and races. Copy this file.

    builder = StateGraph(State)
    builder.add_sequence([("ask", checked(ask, State)), ("pay", checked(pay, State))])
    builder.add_edge(START, "ask")
    thread = Thread(builder.compile(checkpointer=saver), "order-1", schema=State)
    (question,) = thread.start({"order": "17"})["__interrupt__"]
    thread.answer(question, "yes")
    thread.recover()  # after a crash or an exception, in any process

`AsyncThread` has the same calls, to be awaited. With PostgreSQL each call opens a connection, takes
an advisory lock on it and saves through it. With SQLite the lock is a file beside the database.

Not covered:
- A node that was cut short runs again, so its calls need idempotency keys. Its conditional
  edges count as part of it, unless you add them with `add_router`.
- Code before `interrupt()` runs again. Make a draft in one node, and ask about it in the next.
- An answer is final, even one that makes its node raise. Give `interrupt()` a `response_schema`.
- A subgraph with `checkpointer=True`, which may ignore its input, or in a node with a
  `retry_policy`, which starts it again. These raise here if `get_subgraphs` finds them.
- A subgraph with `checkpointer=False`, and an `UntrackedValue`. Neither is saved.
- A model's answer that was cut short, unless you pass it through `whole_answer`.
- Renaming a task, or a node of a subgraph, while a thread is under way.
- Streaming, calls that bypass `Thread`, and breakpoints in a graph that a node invokes itself.
"""

import asyncio
import fcntl
import os
import re
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, suppress
from copy import copy
from functools import wraps
from hashlib import sha256
from importlib.metadata import version
from inspect import isawaitable, iscoroutinefunction
from pathlib import Path
from typing import Any

from langchain_core.runnables import RunnableLambda
from langgraph.types import Command, Interrupt
from pydantic import BaseModel, ValidationError

if [int(part) for part in re.findall(r"\d+", version("langgraph"))] < [1, 2, 20]:
    raise ImportError("this needs langgraph>=1.2.20: until then, a node's questions share one id")

# Answers are saved on the newest checkpoint, as the write of a task that no node has.
_ANSWERS = "00000000-0000-0000-0000-000000000001", "__resume__"
# All that is saved of a task that failed.
_OF_A_FAILURE = "__error__", "__error_source_node__", "__resume__"
# Under these names, providers say why a model stopped. Only these reasons mean that it was done.
_REASONS = "finish_reason", "stop_reason", "stopReason", "done_reason", "status"
_DONE = re.compile("(stop|stop_sequence|end_turn|tool_calls?|tool_use|completed?)+", re.IGNORECASE)


class Refused(Exception):
    """The call does not fit what the thread waits for. Nothing of it was saved."""


class QuestionNotOpen(Refused):
    """The question has had its answer, or was never asked."""


def checked(node: Callable[..., Any], schema: type[BaseModel]) -> Callable[..., Any]:
    """Raise in the node, before an invalid update is saved. It is for fields with no reducer."""

    def check(state: Any, result: Any) -> Any:
        update = result.update if isinstance(result, Command) else result
        schema.model_validate(dict(state) | dict(update or {}))
        return result

    def run(state: Any, **injected: Any) -> Any:
        return check(state, node(state, **injected))

    async def arun(state: Any, **injected: Any) -> Any:
        return check(state, await node(state, **injected))

    return wraps(node)(arun if iscoroutinefunction(node) else run)


def add_router(builder: Any, source: str, route: Callable[[Any], Any], to: Sequence[str]) -> None:
    """Use this for `add_conditional_edges`. As a node, a router is run again on its own."""
    node = RunnableLambda(route) | (lambda chosen: Command(goto=chosen))
    builder.add_node(f"{source}__route", node, destinations=tuple(to))
    builder.add_edge(source, f"{source}__route")


def whole_answer(message: Any) -> Any:
    """Raise before a tool can run on half of its arguments: `(model | whole_answer).invoke()`."""
    reason = next(filter(None, map(message.response_metadata.get, _REASONS)), None)
    calls_tools = message.tool_calls or message.invalid_tool_calls
    if not reason or (calls_tools and not _DONE.fullmatch(reason)):
        raise ConnectionError(f"the model's answer was cut short ({reason}): recover() asks again")
    return message


def locked(method: Callable[..., Awaitable[Any]]) -> Callable[..., Any]:
    """Run a method under the thread's lock. One body serves both `Thread` and `AsyncThread`."""

    async def run(thread: Any, *args: Any, **kwargs: Any) -> Any:
        async with AsyncExitStack() as stack:
            saver, thread = await thread._lock(stack), copy(thread)
            saver = copy(saver)
            saver.put_writes, saver.aput_writes = map(_whole, (saver.put_writes, saver.aput_writes))
            thread._graph = thread._graph.copy({"checkpointer": saver})
            return await method(thread, *args, **kwargs)

    @wraps(method)
    def call(thread: Any, *args: Any, **kwargs: Any) -> Any:
        steps = run(thread, *args, **kwargs)
        if thread.asynchronous:
            return steps
        try:
            steps.send(None)  # A `Thread` awaits nothing that suspends, so it needs no event loop.
        except StopIteration as end:
            return end.value
        raise TypeError("something here is asynchronous: use AsyncThread")

    return call


class Thread:
    """One thread of a compiled graph. Each method returns what `invoke` does.

    `locks` is for a saver on neither PostgreSQL nor SQLite: a function from a thread's id to a
    lock in that saver's store. For a saver in memory it is a folder.
    """

    asynchronous = False

    def __init__(
        self,
        graph: Any,
        thread_id: str,
        locks: Path | Callable[[str], Any] = Path("locks"),
        schema: type[BaseModel] | None = None,
        context: Any = None,
    ) -> None:
        _check_subgraphs(graph)
        self._graph, self._id, self._locks = graph, str(thread_id), locks
        self._schema, self._context = schema, context
        self._config = {"configurable": {"thread_id": self._id, "checkpoint_ns": ""}}

    @locked
    async def start(self, given: Any, request_id: object = None) -> Any:
        """Given again, it does what `recover` does. A later run needs a `request_id`."""
        named = id_text(request_id)
        request = named or digest(self._graph.checkpointer.serde.dumps_typed(given))
        if await self._newest(request=request):
            return await self._go_on()
        if not named and await self._newest():
            raise Refused("the thread began with other input: recover(), or give a request_id")
        return await self._begin(given, request)

    @locked
    async def recover(self) -> Any:
        return await self._go_on()

    @locked
    async def answer(self, question: Interrupt, answer: Any) -> Any:
        result = await self._go_on()
        if question.id not in questions(result):
            raise QuestionNotOpen(question.value)
        return await self._answer(result, {question.id: answer})

    @locked
    async def release(self, breakpoint_id: str) -> Any:
        """Pass the static breakpoint that a result names in `__breakpoint__`. Nothing else does."""
        if breakpoint_id != await self._breakpoint():
            raise QuestionNotOpen(breakpoint_id)
        await self._save_answers({breakpoint_id: True})
        return await self._go_on()

    @locked
    async def fork(self, checkpoint_id: str) -> Any:
        """Go back to a question, and answer the one that this returns. Its step runs again."""
        config = {"configurable": self._config["configurable"] | {"checkpoint_id": checkpoint_id}}
        if await self._at_breakpoint(await self._call(self._graph, "get_state", config)):
            raise Refused("a fork from this checkpoint would pass its breakpoint")
        saved = await self._call(self._graph.checkpointer, "get_tuple", config)
        if not saved or all(channel != "__interrupt__" for _, channel, _ in saved.pending_writes):
            raise Refused("nothing was asked at this checkpoint, so a fork would act unasked")
        return await self._invoke(None, **config)

    async def _begin(self, given: Any, request: str) -> Any:
        # New input would drop the tasks of a run that has not ended.
        if await self._newest() and (questions(await self._go_on()) or await self._breakpoint()):
            raise Refused("the thread waits for an answer: recover() shows the question")
        return await self._invoke(given, metadata={"request": request})

    async def _go_on(self) -> Any:
        """Finish what a crash cut short. It raises if the thread is gone."""
        if (saved := await self._newest()) and (lost := _lost(saved.checkpoint, self._graph)):
            raise Refused(f"a renamed node or a damaged checkpoint would skip {lost}")
        if waiting := await self._breakpoint():
            state = await self._call(self._graph, "get_state", self._config)
            return state.values | {"__breakpoint__": waiting}
        return await self._answer(await self._invoke(None), {})

    async def _answer(self, result: Any, new: dict[str, Any]) -> Any:
        # LangGraph saves an answer only when its node ends, which may be after a payment.
        answers = await self._saved_answers() | new
        if new:
            await self._save_answers(answers)
        while id_ := next((each for each in questions(result) if each in answers), None):
            try:
                result = await self._invoke(Command(resume={id_: answers.pop(id_)}))
            except ValidationError:  # The answer does not fit the question's `response_schema`.
                await self._save_answers(answers)
                raise
        return result

    async def _invoke(self, given: Any, **config: Any) -> Any:
        how = {"context": self._context, "durability": "sync"}
        result = await self._call(self._graph, "invoke", given, self._config | config, **how)
        if self._schema:  # It gives back the types that the serializer changed, such as a tuple.
            result |= dict(self._schema.model_validate(result))
        waiting = await self._breakpoint()
        return (result or {}) | {"__breakpoint__": waiting} if waiting else result

    async def _breakpoint(self) -> str | None:
        """The newest checkpoint's id, if it is at a breakpoint that nobody has released."""
        if not (self._graph.interrupt_before_nodes or self._graph.interrupt_after_nodes):
            return None
        state = await self._call(self._graph, "get_state", self._config)
        id_ = state.config["configurable"].get("checkpoint_id")
        waits = await self._at_breakpoint(state) and id_ not in await self._saved_answers()
        return id_ if waits else None

    async def _at_breakpoint(self, state: Any) -> bool:
        if _runs(state, self._graph.interrupt_before_nodes):
            return True
        while state.tasks and state.parent_config:
            edited = state.metadata["source"] in ("update", "fork")
            state = await self._call(self._graph, "get_state", state.parent_config)
            if not edited:
                return _runs(state, self._graph.interrupt_after_nodes)
        return False

    async def _saved_answers(self) -> dict[str, Any]:
        writes = (await self._newest()).pending_writes
        return next((dict(value) for *key, value in writes if tuple(key) == _ANSWERS), {})

    async def _save_answers(self, answers: dict[str, Any]) -> None:
        config, (task, channel) = (await self._newest()).config, _ANSWERS
        await self._call(self._graph.checkpointer, "put_writes", config, [(channel, answers)], task)

    async def _newest(self, **metadata: str) -> Any:
        saver = self._graph.checkpointer
        found = await self._call(saver, "list", self._config, filter=metadata, limit=1)
        return next(iter([each async for each in found] if self.asynchronous else [*found]), None)

    async def _call(self, target: Any, method: str, *args: Any, **kwargs: Any) -> Any:
        method = f"a{method}" if self.asynchronous else method
        return await _awaited(getattr(target, method)(*args, **kwargs))

    async def _lock(self, stack: AsyncExitStack) -> Any:
        """Lock the thread until `stack` closes. Returns the saver to use meanwhile."""
        saver = self._graph.checkpointer
        kinds = {kind.__name__ for kind in type(saver).__mro__}
        prefix = "Async" if self.asynchronous else ""
        if callable(self._locks):
            enter: Any = stack.enter_async_context if self.asynchronous else stack.enter_context
            await _awaited(enter(self._locks(self._id)))
            return saver
        if f"{prefix}PostgresSaver" in kinds:
            return await stack.enter_async_context(_locked_postgres(saver, self._id))
        database = ""
        if f"{prefix}SqliteSaver" in kinds:
            if self.asynchronous:
                await saver.setup()  # It connects.
            rows = await _awaited(saver.conn.execute("PRAGMA database_list"))
            database = (await _awaited(rows.fetchall()))[0][2]
        elif "InMemorySaver" not in kinds:
            raise TypeError(f"a {prefix}Thread cannot lock a {type(saver).__name__}: give `locks`")
        folder = Path(f"{database}.locks") if database else self._locks
        folder.mkdir(parents=True, exist_ok=True)
        file = stack.enter_context((folder / digest(self._id)).open("ab"))
        stack.enter_context(_kept_from_forks(file.fileno()))
        while True:
            with suppress(BlockingIOError):
                fcntl.flock(file, fcntl.LOCK_EX | (fcntl.LOCK_NB if self.asynchronous else 0))
                return saver
            await asyncio.sleep(0.05)


class AsyncThread(Thread):
    asynchronous = True


def questions(result: Any) -> dict[str, Any]:
    """The values of a result's open questions, by their ids."""
    asked = result.get("__interrupt__", ()) if isinstance(result, dict) else ()
    return {each.id: each.value for each in asked}


def digest(value: Any) -> str:
    return sha256(repr(value).encode()).hexdigest()


def id_text(given: object) -> str:
    """LangGraph silently leaves a value such as a UUID out of a checkpoint's metadata."""
    return "" if given is None else str(given)


def _check_subgraphs(graph: Any) -> None:
    for name, inner in graph.get_subgraphs():
        if inner.interrupt_before_nodes or inner.interrupt_after_nodes:
            raise ValueError(f"a recovery would pass the breakpoint in {name}: use interrupt()")
        if inner.checkpointer is True:
            raise ValueError(f"a resumed {name} would ignore its input: drop checkpointer=True")
        if graph.nodes[name].retry_policy or graph.retry_policy:
            raise ValueError(f"a retry would start {name} again: move retry_policy to its nodes")
        _check_subgraphs(inner)


def _whole(put: Callable[..., Any]) -> Callable[..., Any]:
    """With its update saved, a node whose router raised would pass for done, and end the run."""

    @wraps(put)
    def put_whole(config: Any, writes: Any, *args: Any, **kwargs: Any) -> Any:
        if any(channel == "__error__" for channel, _ in writes):
            writes = [write for write in writes if write[0] in _OF_A_FAILURE]
        return put(config, writes, *args, **kwargs)

    return put_whole


def _lost(checkpoint: Any, graph: Any) -> list[str]:
    """The edges and `Send`s that are due, and that LangGraph would drop with no error."""
    values, due = checkpoint.get("channel_values", {}), checkpoint.get("updated_channels") or ()
    edges = [name for name in due if name.startswith(("branch:", "join:"))]
    lost = [name for name in edges if name not in values or name not in graph.channels]
    return lost + [s.node for s in values.get("__pregel_tasks", ()) if s.node not in graph.nodes]


def _runs(state: Any, nodes: Any) -> bool:
    names = {task.name for task in state.tasks} - {"__start__"}
    return bool(names if nodes == "*" else names & set(nodes))


async def _awaited(result: Any) -> Any:
    return await result if isawaitable(result) else result


@asynccontextmanager
async def _locked_postgres(saver: Any, thread_id: str) -> AsyncIterator[Any]:
    """Yields a copy of the saver on the lock's connection, so who loses the lock cannot save."""
    from psycopg.rows import tuple_row

    async def select(connection: Any, query: str, *values: Any) -> Any:
        cursor = connection.cursor(row_factory=tuple_row)
        await _awaited(cursor.execute(f"SELECT {query}", values))
        return (await _awaited(cursor.fetchone()))[0]

    pool = saver.conn if hasattr(saver.conn, "getconn") else None
    shared = await _awaited(pool.getconn()) if pool else saver.conn
    try:
        schemas = await select(shared, "current_setting('search_path')")
        address, password = shared.info.dsn, shared.info.password or None
    finally:
        if pool:
            await _awaited(pool.putconn(shared))
    own = await _awaited(type(shared).connect(address, password=password, autocommit=True))
    try:
        with _kept_from_forks(own.fileno()):
            if await select(own, "pg_backend_pid()") != own.info.backend_pid:
                raise RuntimeError("a pooler such as PgBouncer may lose the lock: connect directly")
            # With these, the server frees the lock of a machine that has been silent for a minute.
            keepalives = {"idle": "30", "interval": "10", "count": "3"}
            settings = {f"tcp_keepalives_{name}": value for name, value in keepalives.items()}
            for name, value in (settings | {"search_path": schemas}).items():
                await select(own, "set_config(%s, %s, false)", name, value)
            await select(own, "pg_advisory_lock(hashtextextended(%s, 0))", thread_id)
            saver = copy(saver)
            saver.conn, saver.pipe, turn = own, None, asyncio.Lock()
            saver.aput, saver.aput_writes = (_in(turn, f) for f in (saver.aput, saver.aput_writes))
            yield saver
    finally:
        await _awaited(own.close())


def _in(turn: asyncio.Lock, write: Callable[..., Any]) -> Callable[..., Any]:
    """Writes keep their order, so that no node begins while an earlier write may still fail."""

    @wraps(write)
    async def in_turn(*args: Any, **kwargs: Any) -> Any:
        async with turn:
            return await write(*args, **kwargs)

    return in_turn


_LOCKS: set[int] = set()


@contextmanager
def _kept_from_forks(descriptor: int) -> Iterator[None]:
    """A lock ends with its last descriptor, so a forked child must not keep a copy."""
    _LOCKS.add(descriptor)
    try:
        yield
    finally:
        _LOCKS.discard(descriptor)


def _drop_locks() -> None:
    with Path(os.devnull).open() as nothing:
        while _LOCKS:
            os.dup2(nothing.fileno(), _LOCKS.pop(), inheritable=False)


os.register_at_fork(after_in_child=_drop_locks)
