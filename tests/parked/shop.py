"""An application in two versions, the new one if NEW is set. Each case is one deploy.

What a node does to the world goes to `LEDGER`. A case's mark says what `parked` must answer.
"""

import dataclasses
import enum
import operator
import os
from datetime import UTC, datetime
from decimal import Decimal
from typing import Annotated, Any, TypedDict

from langchain.agents import create_agent
from langchain.agents.middleware import AgentMiddleware, HumanInTheLoopMiddleware
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.tools import tool
from langgraph.channels.delta import DeltaChannel
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.serde.encrypted import EncryptedSerializer
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.func import entrypoint, task
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import InjectedState, ToolNode
from langgraph.types import Command, Send, interrupt
from pydantic import BaseModel, Field

NEW = bool(os.environ.get("NEW"))
PRIVATE = "card-4242-of-a-customer"
LEDGER = []
CASES = {}


def case(new="", old="", **settings):
    """`new` and `old` are the codes for each version, or empty if its thread resumes."""

    def register(build):
        CASES[build.__name__] = {"build": build, "new": new, "old": old, **settings}
        return build

    return register


def pick(old, new):
    return new if NEW else old


class State(TypedDict, total=False):
    card: str
    order: Any


def ask(state):
    interrupt({"refund": PRIVATE})


def refund(state):
    LEDGER.append("refund")


def note(state):
    LEDGER.append("note")


def flaky(state):
    if os.environ["STAGE"] == "start":
        raise ValueError(PRIVATE)


def chain(*nodes, schema=State):
    """Each node is a function, or a name and what it runs."""
    builder, before = StateGraph(schema), START
    for node in nodes:
        name, action = node if isinstance(node, tuple) else (node.__name__, node)
        builder.add_node(name, action).add_edge(before, name)
        before = name
    return builder


def saving_with(serde, builder):
    return builder.compile(checkpointer=InMemorySaver(serde=serde))


# Nodes.


@case("node-gone")
def renamed():
    return chain((pick("ask", "approve"), ask), refund)


@case("node-gone", durability="exit")
def renamed_saving_on_exit():
    return renamed()


@case()
def other_nodes_renamed():
    return chain((pick("a", "b"), note), ask, (pick("c", "d"), refund))


@case("node-gone")
def renamed_at_breakpoint():
    name = pick("refund", "pay")
    return chain(note, (name, refund)).compile(interrupt_before=[name])


@case("node-gone")
def renamed_after_error():
    return chain((pick("flaky", "steady"), flaky), refund)


@case("node-gone")
def renamed_target_of_send():
    name = pick("ask", "approve")
    builder = StateGraph(State).add_node(name, ask).add_node(refund).add_edge(name, "refund")
    return builder.add_conditional_edges(START, lambda state: [Send(name, {}), Send(name, {})])


@case("node-gone")
def renamed_after_finished_branch():
    name = pick("refund", "pay")
    return chain(note, (name, refund)).add_node(ask).add_edge(START, "ask")


@case("node-gone")
def renamed_deferred():
    name = pick("refund", "pay")
    return chain(note, ask).add_node(name, refund, defer=True).add_edge("note", name)


@case("node-gone")
def renamed_before_join():
    name = pick("a", "b")
    builder = chain(note, ask).add_node(name, note).add_edge(START, name).add_node(refund)
    return builder.add_edge([name, "ask"], "refund")


@case("node-gone")
def renamed_after_join():
    name = pick("ask", "approve")
    builder = chain(("a", note)).add_node("b", note).add_edge(START, "b").add_node(name, ask)
    return builder.add_edge(["a", "b"], name).add_node(refund).add_edge(name, "refund")


def gaining_a_join(action):
    builder = chain(("step", action), refund).add_node("a", note).add_node("b", note)
    return builder.add_edge(["a", "b"], "step") if NEW else builder


@case("unknown", harmed=True)
def join_added():
    return gaining_a_join(ask)


@case("unknown", harmed=False, by_id=False)
def join_added_and_answered_without_id():
    return gaining_a_join(ask)


@case()
def join_added_after_error():
    return gaining_a_join(flaky)


@case("task-changed")
def join_added_before_graph():
    return gaining_a_join(chain(note, flaky).compile())


@case("task-changed")
def join_added_before_finished_branch():
    return gaining_a_join(note).add_node(ask).add_edge(START, "ask")


def beside_a_check(joined, **settings):
    builder = chain(note, ask).add_node("check", note).add_edge(START, "check")
    builder.add_node(refund, **settings)
    return builder.add_edge(["ask", "check"] if joined else "ask", "refund")


@case("join-starved")
def join_with_a_node_that_has_run():
    return beside_a_check(joined=NEW)


@case("join-starved")
def join_with_a_new_branch():
    return beside_a_check(joined=True) if NEW else chain(note, ask, refund)


@case("join-starved")
def join_with_a_task_that_finished_beside_it():
    builder = chain(ask).add_node(note).add_edge(START, "note").add_node(refund)
    return builder.add_edge(pick("ask", ["ask", "note"]), "refund")


@case("unknown", harmed=True)
def join_with_a_new_branch_of_a_router():
    if not NEW:
        return chain(note, ask, refund)
    builder = chain(note, ask).add_node("check", note).add_node(refund)
    builder.add_conditional_edges(START, lambda state: "check", ["check"])
    return builder.add_edge(["ask", "check"], "refund")


@case()
def join_with_a_new_branch_to_come():
    if not NEW:
        return chain(ask, note, refund)
    builder = chain(ask, note).add_node("check", lambda state: None).add_edge("ask", "check")
    return builder.add_node(refund).add_edge(["note", "check"], "refund")


@case()
def join_after_a_join_that_is_full():
    builder = chain(("a", note)).add_node("b", note).add_edge(START, "b").add_node("c", note)
    builder.add_edge(["a", "b"], "c").add_node(ask).add_edge(START, "ask").add_node(refund)
    return builder.add_edge(["c", "ask"], "refund")


@case("task-changed")
def waiting_node_deferred():
    return chain(note).add_node(ask, defer=NEW).add_edge("note", "ask")


@case("task-changed")
def join_deferred():
    return beside_a_check(joined=True, defer=NEW)


@case("task-changed")
def join_no_longer_deferred():
    return beside_a_check(joined=True, defer=not NEW)


@case()
def graph_in_a_loop_at_breakpoint():
    def count(state):
        return {"order": state.get("order", 0) + 1}

    builder = chain(("inner", chain(count).compile())).add_node(refund)
    builder.add_conditional_edges("inner", lambda s: "refund" if s["order"] < 2 else "__end__")
    return builder.add_edge("refund", "inner").compile(interrupt_after=["refund"])


@case("node-gone")
def renamed_two_graphs_down():
    return chain(("outer", chain(("inner", renamed().compile())).compile()))


@case("node-gone")
def renamed_in_graph_with_memory():
    return chain(("inner", renamed().compile(checkpointer=True)))


@case("node-gone")
def renamed_in_second_called_graph():
    first, second = chain(note).compile(), chain(("x", note), (pick("y", "z"), ask), refund)
    second = second.compile()
    return chain(("both", lambda state: second.invoke(first.invoke(state))))


@case("unknown", old="unknown", harmed=True)
def renamed_in_graph_built_on_the_fly():
    return chain(("inner", lambda state: renamed().compile().invoke(state)))


@case("unknown", old="unknown", harmed=True)
def renamed_task():
    def charge():
        LEDGER.append("charge")

    step = task(name=pick("charge", "bill"))(charge)

    @entrypoint()
    def flow(given):
        step().result()
        ask(given)

    return flow


# Values.


class Status(enum.Enum):
    DUE = pick("due", "open")


@dataclasses.dataclass
class Address:
    street: str
    if NEW:
        country: str


class Order(BaseModel):
    amount: int


if NEW:
    Purchase = Order
    del Order
    Purchase.__name__ = "Purchase"


class Invoice(BaseModel):
    amount: int
    if NEW:
        currency: str


class Receipt(BaseModel):
    amount: int = Field(alias="Amount")
    if NEW:
        currency: str = "EUR"
    else:
        legacy: bool = True
        currency: str = "EUR"


class Voucher(BaseModel):
    if NEW:
        cents: int = 0
    else:
        amount: int


def an_order():
    return (Purchase if NEW else Order)(amount=5)


def carrying(make, use, schema=State):
    def pay(state):
        LEDGER.append(use(state["order"] if isinstance(state, dict) else state.order))

    return chain(("take", lambda state: {"order": make()}), ask, pay, schema=schema)


@case("value-changed")
def class_renamed():
    return carrying(lambda: {PRIVATE: [an_order()]}, lambda order: order[PRIVATE][0].amount)


@case()
def class_renamed_under_pydantic_state():
    class Typed(BaseModel):
        order: type(an_order()) | None = None

    return carrying(an_order, lambda order: order.amount, Typed)


@case("value-changed")
def class_renamed_in_delta_channel():
    class Deltas(TypedDict):
        order: Annotated[list, DeltaChannel(lambda was, writes: sum(writes, was))]

    return carrying(lambda: [an_order()], lambda order: order[0].amount, Deltas)


@case("value-changed")
def class_renamed_in_send():
    builder = StateGraph(State).add_node("pay", lambda order: ask(LEDGER.append(order.amount)))
    return builder.add_conditional_edges(START, lambda state: [Send("pay", an_order())])


@case("value-changed")
def member_renamed():
    return carrying(lambda: {Status.DUE}, lambda order: Status.DUE in order)


@case("value-changed")
def dataclass_gains_field():
    return carrying(lambda: Address(PRIVATE), lambda order: order.street)


@case("value-changed")
def model_gains_field():
    return carrying(
        lambda: Invoice(amount=5), lambda order: pick(lambda: "EUR", lambda: order.currency)()
    )


@case()
def model_loses_field():
    def make():
        return [Receipt(Amount=5), Decimal(1), datetime.now(UTC), (1, 2), {3}, b"4"]

    return carrying(make, lambda order: order[0].amount)


@case("unknown", harmed=True)
def field_renamed():
    return carrying(
        lambda: Voucher(amount=5), lambda order: getattr(order, pick("amount", "cents"))
    )


class Coupon:
    amount = 5


@case("value-unreadable")
def pickled_class_gone():
    if NEW:
        globals().pop("Coupon", None)
    builder = carrying(lambda: Coupon(), lambda order: order.amount)
    return saving_with(JsonPlusSerializer(pickle_fallback=True), builder)


@case("value-changed")
def class_no_longer_allowed():
    serde = JsonPlusSerializer(allowed_msgpack_modules=pick(True, None))
    return saving_with(serde, carrying(lambda: Receipt(Amount=5), lambda order: order.amount))


class Reversing:
    def encrypt(self, plaintext):
        return "reversed", plaintext[::-1]

    def decrypt(self, ciphername, ciphertext):
        return ciphertext[::-1]


@case("value-changed")
def class_renamed_under_encryption():
    return saving_with(EncryptedSerializer(Reversing()), class_renamed())


# The state's schema.


@case("state-invalid")
def state_gains_field():
    class Typed(BaseModel):
        card: pick(str, int)
        if NEW:
            currency: str

    return chain(ask, refund, schema=Typed)


@case()
def state_gains_field_with_default():
    class Typed(BaseModel):
        card: str
        if NEW:
            currency: str = "EUR"

    return chain(ask, refund, schema=Typed)


class Priced(State):
    currency: str
    log: Annotated[list, operator.add]


def pay_in_currency(state):
    LEDGER.append("refund" if state["currency"] and not state["log"] else "")


def set_currency(state):
    return {"currency": "EUR"}


@case("state-invalid")
def key_set_by_a_node_that_has_passed():
    if not NEW:
        return chain(ask, refund)
    return chain(set_currency, ask, ("refund", pay_in_currency), schema=Priced)


@case()
def key_set_by_a_node_to_come():
    if not NEW:
        return chain(ask, refund)
    return chain(ask, set_currency, ("refund", pay_in_currency), schema=Priced)


@case("unknown", harmed=True)
def key_that_a_helper_might_set():
    last = pick(refund, pay_in_currency)
    return chain(("ask", lambda state: ask(state)), ("refund", last), schema=pick(State, Priced))


@case()
def key_that_a_helper_has_set_before():
    helped = ("price", lambda state: set_currency(state))
    return chain(ask, helped, pay_in_currency, schema=Priced)


@case("unknown", harmed=True)
def key_read_on_one_path():
    def decide(state):
        return Command(goto="refund" if interrupt("?") else "__end__")

    builder = chain(decide, schema=pick(State, Priced))
    return builder.add_node("refund", pick(refund, pay_in_currency))


@case("unknown", harmed=True)
def key_renamed():
    key = pick("card", "account")
    return chain(
        ask, ("pay", lambda s: LEDGER.append(s.get(key))), schema=TypedDict("S", {key: str})
    )


# Tools.


class Model(BaseChatModel):
    @property
    def _llm_type(self):
        return "scripted"

    def bind_tools(self, tools, **settings):
        return self

    def _generate(self, messages, *arguments, **settings):
        call = {"name": "pay", "args": {"card": PRIVATE, "amount": 5}, "id": "call-1"}
        message = AIMessage("", tool_calls=[] if messages[1:] else [call])
        return ChatResult(generations=[ChatGeneration(message=message)])


@tool
def pay(card: str, amount: int):
    """Refund."""
    LEDGER.append(amount)


@tool
def pay_back(card: str, amount: int):
    """Refund."""
    LEDGER.append(amount)


@tool("pay")
def pay_with_reason(card: str, amount: int, reason: str):
    """Refund."""
    LEDGER.append(amount)


@tool("pay")
def pay_cents(card: str, cents: int = 0):
    """Refund."""
    LEDGER.append(cents)


@tool("pay")
def pay_with_extras(card: str, amount: int, state: Annotated[dict, InjectedState], why: str = ""):
    """Refund."""
    LEDGER.append(amount)


def agent(new_tool, asks_about="pay", more=()):
    approval = HumanInTheLoopMiddleware({asks_about: True})
    return create_agent(Model(), [pick(pay, new_tool)], middleware=[approval, *more])


APPROVE, REJECT = ({"decisions": [{"type": kind}]} for kind in ("approve", "reject"))


@case("tool-gone", answer=APPROVE)
def tool_renamed():
    return agent(pay_back)


@case("tool-changed", answer=APPROVE)
def tool_gains_argument():
    return agent(pay_with_reason)


@case("tool-changed", answer=APPROVE)
def argument_renamed():
    return agent(pay_cents)


@case(answer=APPROVE)
def tool_gains_optional_arguments():
    return agent(pay_with_extras)


@case("approval-changed", answer=REJECT)
def approval_dropped():
    return agent(pay, pick("pay", "other"))


@case("approval-changed", answer=REJECT)
def decision_no_longer_allowed():
    rule = pick(True, {"allowed_decisions": ["approve"]})
    return create_agent(Model(), [pay], middleware=[HumanInTheLoopMiddleware({"pay": rule})])


@case("unknown", answer=APPROVE, harmed=False)
def tool_supplied_by_middleware():
    class Supplier(AgentMiddleware):
        def wrap_tool_call(self, request, handler):
            return handler(request.override(tool=pay))

    return agent(pay_back, more=[Supplier()])


def model(state):
    return {"messages": [Model().invoke(state["messages"])]}


@case("tool-gone")
def tool_renamed_after_review():
    return chain(model, ask, ("tools", ToolNode([pick(pay, pay_back)])), schema=MessagesState)


@case("tool-changed")
def tool_that_asks_gains_argument():
    @tool("pay")
    def asking(card: str, amount: pick(int, list)):
        """Refund."""
        refund(ask(card))

    return create_agent(Model(), [asking])


@case("node-gone")
def renamed_in_graph_that_a_tool_calls():
    inner = renamed().compile()

    @tool("pay")
    def delegate(card: str, amount: int):
        """Refund."""
        inner.invoke({"card": card})

    return create_agent(Model(), [delegate])


@case()
def call_answered_by_a_person():
    def person(state):
        return {"messages": [ToolMessage(str(interrupt("?")), tool_call_id="call-1")]}

    return chain(model, person, refund, ("tools", ToolNode([pay_back])), schema=MessagesState)


# The store.


@case("store-unreadable", damaged=True)
def store_of_another_saver():
    return chain(ask, refund)
