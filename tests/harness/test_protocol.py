"""The lines that pass between the harness and a worker, and the page that describes them."""

import json
import re
from dataclasses import fields

from support import ROOT

from resume_conformance import Asked, Decision
from resume_conformance.harness.worker import messages
from resume_conformance.harness.worker.messages import decode, encode, typed_argument

PAGE = (ROOT / "docs" / "protocol.md").read_text()


def test_the_page_names_the_version_and_each_messages_fields():
    assert f"This is version {messages.PROTOCOL} " in PAGE
    kinds = {kind.wire_name: kind for kind in vars(messages).values() if hasattr(kind, "wire_name")}
    rows = re.findall(r"(?m)^\| `([\w-]+)` \|(.*?)\|", PAGE)
    assert len(rows) > 10
    for name, listed in rows:
        documented, real = set(re.findall(r"\w+", listed)), {f.name for f in fields(kinds[name])}
        # The hooks pass their own orders in a `proceed` too, which no worker reads.
        assert documented <= real if name == "proceed" else documented == real, name


def test_a_line_holds_plain_json_and_comes_back_typed():
    address = {"type": "enter", "prompt": "an adapter's own data"}
    result = messages.OperationResult("parked", questions=[Asked("approve|0|x", address)])
    line = encode(messages.Outcome([result]))
    assert json.loads(line)["results"][0]["questions"] == [
        {"prompt": "approve|0|x", "address": address}
    ]
    assert decode(line).results[0].questions == [Asked("approve|0|x", address)]


def test_an_operations_arguments_come_back_typed():
    asked = Asked("send|0|x", {"asked": 1})
    arguments = [asked, "yes", [Decision(asked, True, "edited")]]
    operation = decode(encode(messages.Operation("any", arguments)))
    assert typed_argument(operation.arguments) == arguments


def test_unknown_fields_are_ignored_and_absent_ones_have_their_defaults():
    outcome = decode(b'{"type": "outcome", "new": 1, "results": [{"status": "finished"}]}')
    assert (outcome.ticket, outcome.results[0].state) == (0, None)
