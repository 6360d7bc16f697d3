"""A program's own hosts lead to the mock, with no change to it."""

import asyncio
import os
import shutil
import smtplib
import socket
import ssl
import subprocess
import sys
import tomllib
from contextlib import suppress
from urllib.request import Request, urlopen

import pytest
from support import command, results_in
from sweep.programs import codes, kinds, messages, needs_seccomp

from resume_conformance.harness.sweep.summary import exit_status, summary

pytestmark = [needs_seccomp, pytest.mark.own_network]


def calls_in(results):
    return [event.step for event in results.targets[0].clean_runs[0] if event.kind == "request"]


def post(url, key="", **options):
    return urlopen(Request(url, b"{}", {"Idempotency-Key": key}), **options).read()


def test_http_https_and_mail_with_a_key_for_each_host(sweep):
    def program(run):
        post("http://pay.example.com/send", run.id)
        post("https://mail.example.com/send", run.id)
        post("https://api.smith.langchain.com/runs")
        with smtplib.SMTP("smtp.example.com", 587) as smtp:
            smtp.starttls(context=ssl.create_default_context())
            smtp.sendmail("shop@example.com", "ann@example.com", "Subject: Hi\n\nPaid.")
        with smtplib.SMTP_SSL("smtp.example.com", context=ssl.create_default_context()) as smtp:
            smtp.noop()

    config = {"route": [{"host": "mail.*", "path": "/send", "ignores-keys": True}]}
    results = sweep(program, config=config, point="post-*/after")
    assert calls_in(results) == ["POST pay.example.com/send", "POST mail.example.com/send", "SMTP"]
    assert codes(results) == {"post-mail-example-com-send/after": ["keys-ignored"]}


def test_a_time_out_over_tls_a_port_that_cannot_be_redirected_and_a_client_that_distrusts(sweep):
    def impatient(run):
        with suppress(TimeoutError):
            return post("https://pay.example.com/c", run.id, timeout=80)
        return post("https://pay.example.com/c", f"{run.id}-again")

    assert kinds(sweep(impatient, point="post-c/timeout", deadline=3600)) == {"key-changed"}
    with pytest.raises(pytest.fail.Exception, match=r"db.example.com:5432 at \S+ was blocked"):
        sweep(lambda: socket.create_connection(("db.example.com", 5432)))
    pinned = "import ssl, urllib.request as r; own = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT); "
    pinned += "r.urlopen('https://bank.example.com', context=own)"
    results = sweep(lambda: subprocess.run([sys.executable, "-S", "-c", pinned]))
    assert (exit_status(results), "bank.example.com does not trust" in summary(results)) == (
        3,
        True,
    )


def test_each_known_service_answers_as_its_own_sdk_expects(sweep):
    for module in ("stripe", "slack_sdk", "resend", "sendgrid", "twilio", "github"):
        pytest.importorskip(module)

    def program(run):
        import github
        import resend
        import sendgrid
        import slack_sdk
        import stripe
        import twilio.rest

        refunds = stripe.StripeClient("sk_test_dummy").v1.refunds
        refund = refunds.create({"charge": "ch_1", "amount": 500})
        assert (refunds.retrieve(refund.id).amount, refunds.list().data[0].id) == (500, refund.id)
        slack = slack_sdk.WebClient("xoxb-dummy", headers={"Idempotency-Key": run.id})
        assert slack.chat_postMessage(channel="C1", text="Paid.")["ts"]
        assert slack.conversations_history(channel="C1")["messages"][-1]["text"] == "Paid."
        assert slack.users_info(user="U1")["user"]
        resend.api_key = "dummy"
        mail = resend.Emails.send({"to": "ann@example.com"}, {"idempotency_key": run.id})
        assert resend.Emails.get(mail["id"])["to"] == "ann@example.com"
        assert sendgrid.SendGridAPIClient("dummy").send({"subject": "Hi"}).status_code == 202
        texts = twilio.rest.Client("AC1", "dummy").messages
        sid = texts.create(to="+15550100", from_="+15550101", body="Paid.").sid
        assert (texts(sid).fetch().body, texts.list()[-1].sid) == ("Paid.", sid)
        hub = github.Github(seconds_between_requests=0, seconds_between_writes=0)
        issue = (repo := hub.get_repo("shop/app")).create_issue("Refund")
        assert (repo.get_issue(issue.number).title, repo.get_issues()[0].title) == ("Refund",) * 2
        assert issue.create_comment("Done.").body == "Done."

    results = sweep(program, point="post-api-chat-postmessage/after")
    assert results.targets[0].clean_runs, summary(results)
    effects = {call for call in calls_in(results) if call in results.trials[0].effects}
    assert len(effects) == 7 and not any("info" in call or "history" in call for call in effects)
    assert any("postMessage" in m and "takes no idempotency key" in m for m in messages(results))


@pytest.mark.skipif(
    not (shutil.which("curl") and shutil.which("node")), reason="needs curl and Node"
)
def test_children_that_are_started_with_few_variables_still_trust_the_mock(sweep):
    curl = "require('child_process').spawn('curl', ['-fd', '', 'https://example.com/c'], {env: {}})"
    node = [shutil.which("node"), "-e", curl]
    results = sweep(lambda: subprocess.run(node, env={}), point="post-c/after")
    assert kinds(results) == {"no-key"}


TURNS = [{"tools": [{"name": "refund", "arguments": {"order": "7"}}]}, {"say": "Done."}]


def test_the_model_on_its_providers_hosts(sweep):
    for module in ("openai", "google.genai"):
        pytest.importorskip(module)

    def program(run):
        import openai
        from google import genai

        def refund(order: str) -> str:
            return post("https://pay.example.com/refunds", run.id).decode()

        ask = openai.OpenAI(api_key="dummy").responses.create
        first = ask(model="m", input="Refund it.")
        result = {
            "type": "function_call_output",
            "call_id": first.output[0].call_id,
            "output": "ok",
        }
        assert ask(model="m", input=[result], previous_response_id=first.id).output_text == "Done."
        gemini, options = genai.Client(api_key="dummy"), {"tools": [refund]}
        said = gemini.models.generate_content_stream(model="m", contents="Hi.", config=options)
        assert list(said)[-1].text == "Done."

    results = sweep(program, config={"model": {"turn": TURNS}}, point="post-refunds/after")
    assert exit_status(results) == 0, summary(results)


def test_the_mock_as_an_mcp_server(sweep):
    pytest.importorskip("mcp")

    async def program(run):
        from mcp import ClientSession
        from mcp.client.streamable_http import streamable_http_client

        async with streamable_http_client("https://tools.example.com/mcp") as (read, write, _):
            async with ClientSession(read, write) as tools:
                await tools.initialize()
                assert [t.name for t in (await tools.list_tools()).tools] == ["find", "pay", "mail"]
                assert (await tools.call_tool("find")).content[0].text == "ch_1"
                await tools.call_tool("pay", {"key": run.id})
                await tools.call_tool("mail")
            await asyncio.sleep(0)

    routes = [
        {"tool": "find", "effect": False, "response": "ch_1"},
        {"tool": "pay", "arguments": {"key": "string"}, "key-field": "params.arguments.key"},
        {"tool": "mail"},
    ]
    results = sweep(program, config={"route": routes}, point="*/after")
    assert calls_in(results) == ["MCP find", "MCP pay", "MCP mail"]
    assert codes(results) == {"mcp-mail/after": ["no-key"]}


AGENT = """
import json, os, urllib.request as r
def post(url, body, **headers):
    return json.load(r.urlopen(r.Request(url, json.dumps(body).encode(), headers)))
def ask(messages, **more):
    body = {"model": "m", "messages": messages, **more}
    return post("https://api.openai.com/v1/chat/completions", body)["choices"][0]["message"]
topic = {"properties": {"topic": {"$ref": "#/$defs/t"}}, "$defs": {"t": {"enum": ["refund"]}}}
form = {"type": "json_schema", "json_schema": {"schema": topic}}
sort = [{"role": "system", "content": 'Sort this "ticket" by its topic.'}]
assert json.loads(ask(sort, response_format=form)["content"]) == {"topic": "refund"}
schema = {"properties": {"order_id": {"type": "string"}, "cents": {"type": "integer"}}}
tools = [{"function": {"name": name, "parameters": schema}} for name in ("refund", "notify")]
messages = [{"role": "user", "content": "Help."}]
while (turn := ask(messages, tools=tools, parallel_tool_calls=False)).get("tool_calls"):
    (use,) = turn["tool_calls"]
    url = f"https://shop.example.com/{os.environ['RESUME_RUN_ID']}/{use['function']['name']}"
    post(url, json.loads(use["function"]["arguments"]))
    messages += [turn, {"role": "tool", "tool_call_id": use["id"], "content": "ok"}]
assert ask([*sort, {"role": "user", "content": "Now sum it all up."}])["content"]
"""


def test_init_drafts_a_config_that_runs_as_it_is_and_never_replaces_one(tmp_path):
    (tmp_path / "agent.py").write_text(AGENT)
    init = ["sweep", "--init", "--start", f"{sys.executable} agent.py"]
    done = command(*init, cwd=tmp_path)
    assert done.returncode == 0, done.output
    config = tomllib.loads(text := (tmp_path / "sweep.toml").read_text())
    assert [route["path"] for route in config["route"]] == ["POST /*/refund", "POST /*/notify"]
    assert config["model"]["turn"][1]["tools"][0]["arguments"] == {"order_id": "1042", "cents": 1}
    done = command("sweep", "--config", "sweep.toml", "--point", "post-refund/after", cwd=tmp_path)
    assert (done.returncode, "need approval, and how often" in done.output) == (1, True), (
        done.output
    )
    assert (command(*init, cwd=tmp_path).returncode, (tmp_path / "sweep.toml").read_text()) == (
        2,
        text,
    )


@pytest.mark.skipif(
    not (shutil.which("curl") and shutil.which("setpriv")), reason="needs curl and setpriv"
)
def test_it_needs_no_privilege(tmp_path):
    """Root stays root, to read this checkout, but loses every capability."""
    line = 'curl -fsS -d "" https://pay.example.com/charges'
    drop = [
        "setpriv",
        "--inh-caps=-all",
        "--ambient-caps=-all",
        *["--bounding-set=-all"] * (not os.geteuid()),
    ]
    words = [sys.executable, "-m", "resume_conformance.harness.cli.main", "sweep", "--no-thorough"]
    done = subprocess.run([*drop, *words, "--start", line, "--recover", line], cwd=tmp_path)
    assert (done.returncode, results_in(tmp_path)["trials"][1]["findings"][0]["code"]) == (
        1,
        "no-key",
    )
