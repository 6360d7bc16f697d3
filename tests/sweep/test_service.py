"""The mock service, as real clients meet it, and its config."""

import asyncio
import gzip
import json
from http.client import HTTPConnection

import pytest

from resume_conformance.harness.mock.content import fields_of
from resume_conformance.harness.mock.service import Service
from resume_conformance.harness.recording.redact import Redactor
from resume_conformance.harness.sweep.options import resolve_options
from resume_conformance.reports.errors import InputError

KEY = {"Idempotency-Key": "k"}


def config_from(data, source):
    return resolve_options(data, {"start": "true", "recover": "true"})


def load_config(file):
    return config_from(file, "")


def exchange(*given, requests=(), answers=None, **config):
    """Send each over one connection. Returns the responses, and the requests as it read them."""
    seen = []

    def send(port):
        connection = HTTPConnection("127.0.0.1", port)
        for request in given or requests:
            connection.request(*request)
            response = connection.getresponse()
            response.text = response.read().decode()
            answers is None or answers.append(response)
            yield response
        connection.close()

    async def main():
        class Hooks:
            async def on_request(self, request):
                seen.append(request)
                return "proceed"

            async def on_response(self, request):
                return int(request.headers.get("Fault", 0)) or "proceed"

        service = Service(Hooks(), config_from(config, "config"))
        responses = await asyncio.to_thread(list, send(await service.start()))
        await service.close()
        return responses

    return asyncio.run(main()), seen


def test_every_method_but_the_reads_is_an_effect_with_a_fresh_id_on_one_connection():
    methods = ["GET", "HEAD", "OPTIONS", "POST", "POST", "PUT", "PATCH", "DELETE"]
    responses, seen = exchange(*((method, "/any/path") for method in methods))
    assert [request.applied for request in seen] == [False] * 3 + [True] * 5
    assert len({json.loads(response.text)["id"] for response in responses[3:]}) == 5
    assert len({request.client_port for request in seen}) == 1


def test_head_gets_no_body_even_on_a_stream():
    routes = [{"path": "/s", "stream": ["event"]}]
    (head, after), _ = exchange(("HEAD", "/s"), ("GET", "/next"), route=routes)
    assert (head.text, after.status) == ("", 200)


def test_a_repeated_key_gets_the_stored_response_within_its_route():
    (first, again, other), seen = exchange(*(("POST", p, b"", KEY) for p in ("/a", "/a", "/b")))
    assert first.text == again.text != other.text
    assert again.headers["Idempotent-Replayed"] == "true"
    assert [request.applied for request in seen] == [True, False, True]


def test_chunked_compressed_and_form_bodies_are_read_alike():
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    part = b'--b\r\nContent-Disposition: form-data; name="to"\r\n\r\na b\r\n--b--\r\n'
    _, seen = exchange(
        ("POST", "/", iter([b'{"to":', b' "a b"}'])),
        ("POST", "/", gzip.compress(b'{"to": "a b"}'), {"Content-Encoding": "gzip"}),
        ("POST", "/", b"to=a+b", form | {"Expect": "100-continue"}),
        ("POST", "/", b'{"to": "a b"}', form),
        ("POST", "/", part, {"Content-Type": "multipart/form-data; boundary=b"}),
    )
    assert [request.fields for request in seen] == [{"to": "a b", ":path": "/"}] * 5


@pytest.mark.parametrize(
    "body", ["[" * 10**5, json.dumps(list(range(5000))), "\udcff\0", "9" * 5000], ids=len
)
def test_an_awkward_body_is_one_field(body):
    assert list(fields_of("", "", body)) == ["body"]


@pytest.mark.parametrize(
    ("config", "path", "body", "headers", "key"),
    [
        ({"key-header": "X-Request-Id"}, "/", b"", {"x-request-id": "k"}, "k"),
        ({"key-header": "X-Request-Id"}, "/", b"", KEY, ""),
        ({"key-field": "meta.key"}, "/", b'{"meta": {"key": "k"}}', {}, "k"),
        ({"key-field": "key"}, "/", b'{"key": null}', {}, ""),
        ({"key-field": "?token"}, "/?token=k", b"", {}, "k"),
        ({"route": [{"path": "/o/*", "key-field": ":path"}]}, "/o/7", b"", {}, "/o/7"),
        ({"route": [{"path": "PUT /o", "key-field": "key"}]}, "/o", b"", KEY, "k"),
    ],
)
def test_where_the_key_stands(config, path, body, headers, key):
    assert exchange(("POST", path, body, headers), **config)[1][0].key == key


def test_responses_by_route():
    routes = [
        {"path": "/pay", "contains": "stolen", "status": 402, "response": "declined"},
        {"path": "post /pay", "response": {"url": "/pay/{id}"}},
        {"path": "/chat/{room}", "stream": [{"type": "delta"}, "[DONE]"]},
    ]
    (declined, paid, chat), seen = exchange(
        ("POST", "/pay", b"stolen"), ("POST", "/pay"), ("POST", "/chat/1"), route=routes
    )
    assert (declined.status, declined.text, seen[0].applied) == (402, "declined", False)
    assert json.loads(paid.text)["url"] == "/pay/" + json.loads(paid.text)["id"]
    assert chat.text == 'event: delta\ndata: {"type": "delta"}\n\ndata: [DONE]\n\n'
    assert chat.headers["Transfer-Encoding"] == "chunked"
    assert seen[2].label == "POST /chat/{room}"


def graphql(query, **more):
    return "/graphql", {"query": query, **more}


@pytest.mark.parametrize(
    ("path", "body", "label", "kind"),
    [
        (*graphql("{ order(id: 7) { total } }"), "/graphql order", "read"),
        (
            *graphql("# query\nmutation { paid: charge(a: {b: 1}) { id } }"),
            "/graphql charge",
            "effect",
        ),
        (
            *graphql("query A { a } mutation B($n: N = {a: 1}) { b }", operationName="B"),
            "/graphql B",
            "effect",
        ),
        (*graphql("fragment F on O { id } query Q { ...F }"), "/graphql Q", "read"),
        (*graphql("INSERT INTO a VALUES ('{b}')"), "/graphql", "effect"),
        ("/rpc", {"jsonrpc": "2.0", "id": 1, "method": "pay"}, "/rpc pay", "effect"),
        ("/oauth/token", {"grant_type": "client_credentials"}, "/oauth/token", "read"),
        ("/v1/embeddings", {"model": "e", "input": "hi"}, "/v1/embeddings", "repeatable"),
        ("/v1/messages", {"model": "Golf", "text": "Sold"}, "/v1/messages", "effect"),
        ("/v1/responses/input_tokens", {"input": "hi"}, "/v1/responses/input_tokens", "read"),
        ("/v1/logs", {"line": "audit"}, "/v1/logs", "effect"),
    ],
)
def test_what_a_post_is(path, body, label, kind):
    _, (seen,) = exchange(("POST", path, json.dumps(body)))
    assert (seen.label, seen.kind) == (f"POST {label}", kind)


def test_a_route_overrides_the_method_and_traces_are_not_recorded():
    routes = [{"path": "GET /sms", "effect": True}, {"path": "/search", "effect": False}]
    sent = [("GET", "/sms"), ("POST", "/search"), ("POST", "/v1/traces")]
    assert [request.kind for request in exchange(*sent, route=routes)[1]] == ["effect", "read"]


def test_json_rpc_gets_its_own_id_back_which_is_no_part_of_the_call():
    calls = (json.dumps({"jsonrpc": "2.0", "id": n, "method": "pay"}) for n in (1, 2))
    responses, (first, again) = exchange(*(("POST", "/rpc", body, KEY) for body in calls))
    one, two = (json.loads(response.text) for response in responses)
    assert (one["id"], two["id"], two["result"], again.fields) == (
        1,
        2,
        one["result"],
        first.fields,
    )


STRIPE = {"key-scope": "service", "route": [{"path": "GET /r", "lists": "POST /r"}]}
FORM = {"Content-Type": "application/x-www-form-urlencoded"}


@pytest.mark.parametrize(
    ("requests", "plain", "stripe"),
    [
        ([("DELETE", "/s/1", b"", KEY)] * 2, 200, 404),
        ([("POST", "/r", b"a=1", KEY), ("POST", "/r", b"a=2", KEY)], 200, 400),
        ([("POST", "/r", b"", KEY | {"Fault": "500"}), ("POST", "/r", b"", KEY)], 200, 500),
    ],
)
def test_stripes_rules_for_a_second_request(requests, plain, stripe):
    statuses = [exchange(*requests, **config)[0][1].status for config in ({}, STRIPE)]
    assert statuses == [plain, stripe]


def test_stripes_lists_have_numbers_the_newest_first_and_a_limit():
    made = [("POST", "/r", f"amount={n}&metadata[n]={n}", FORM) for n in range(12)]
    responses, _ = exchange(*made, ("GET", "/r"), ("GET", "/r?limit=1"), **STRIPE)
    default, one = (json.loads(response.text) for response in responses[-2:])
    assert ([item["amount"] for item in default["data"]], default["has_more"]) == (
        [*range(11, 1, -1)],
        True,
    )
    assert [item["metadata"] for item in one["data"]] == [{"n": "11"}]


def at_stripe(method, path, body=""):
    return method, path, body, FORM | {"Host": "api.stripe.com"}


def test_an_error_ends_its_connection():
    assert exchange(("POST", "/c", "", {"Fault": "503"}))[0][0].will_close


def test_each_stripe_account_has_keys_of_its_own():
    sent = (("POST", "/c", "", KEY | {"Stripe-Account": account}) for account in "aab")
    assert [request.applied for request in exchange(*sent)[1]] == [True, False, True]


def test_a_payment_succeeds_only_once_it_is_confirmed_and_a_search_lags():
    def requests():
        yield at_stripe("POST", "/v1/payment_intents", "amount=5")
        made = f"/v1/payment_intents/{json.loads(answers[0].text)['id']}"
        yield from (
            at_stripe("GET", made),
            at_stripe("POST", f"{made}/confirm"),
            at_stripe("GET", made),
        )
        yield at_stripe("GET", "/v1/payment_intents/search?query=amount:5")

    exchange(requests=requests(), answers=(answers := []))
    _, before, _, after, found = (json.loads(answer.text) for answer in answers)
    assert (before["status"], after["status"], found["data"]) == (
        "requires_confirmation",
        "succeeded",
        [],
    )


@pytest.mark.parametrize(
    "token", ["bot123456:AAHdq-TcvCH1vGWJ_xfSeofSAs0K5P", "Zq8w-Rt5_Yu2Io-9PaSd7-Fg3Hj6"]
)
def test_a_token_in_a_path_is_no_part_of_the_calls_name(token):
    assert exchange(("POST", f"/{token}/sendMessage"))[1][0].label == "POST /*/sendMessage"


def test_bom_line_ends_and_letter_case_change_nothing(tmp_path):
    (file := tmp_path / "a.toml").write_bytes(
        b'\xef\xbb\xbf[[Route]]\r\nPATH = "/sms"\r\nIgnores_Keys = true\r\n'
    )
    assert load_config(file) == config_from({"route": [{"path": "/sms", "ignores-keys": True}]}, "")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("[[route]\n", "not valid TOML"),
        ("a = " + "[" * 5000, "nested too deeply"),
        ("[route]\npath = '/a'", r"headed \[\[route\]\]"),
        ("[[route]]\npath = 'v1/charges'", "route 1: path must look like"),
        ("[[route]]\npath = '/a'\nrepeatible = true", "Did you mean repeatable"),
        ("[[route]]\npath = '/a'\nrepeatable = 'yes'", "repeatable has the wrong type"),
        ("[[route]]\npath = '/a'\nstatus = 99", "from 200 to 599"),
        ("[[route]]\npath = '/a'\nresponse.on = 2025-01-01", "Quote that value"),
        ("[[route]]\npath = '/a'\nresponse = ''\nstream = []", "Keep one"),
        ("a" + ".a" * 30_000 + " = 1", "parts"),
        ("[[route]]\npath = '/a'\ntimes = -1", "route 1: times must be 0 or more"),
        ("[[route]]\npath = 'GET /a'\ntimes = 1", "has no effects"),
        ("[[route]]\npath = '/a'\nlists = 'refunds'", "lists must look like"),
        ("[[route]]\npath = '/a'\nupstream = 'http://a.invalid:80'", "must be a loopback"),
        ("[[route]]\npath = '/a'\nneeds-approval = true", "a.toml: reply is missing"),
        ("[[route]]\npath = 'GET /a'\nignores-keys = true", "add effect = true"),
        ("[[route]]\npath = 'SMTP'\nkey-header = 'X'", "SMTP has no keys"),
        ("[[route]]\npath = '/a'\neffect = false\nundoes = '/b'", "undoes cannot apply"),
        ("[[route]]\npath = '/a/*'\n[[route]]\npath = 'PUT /a/b'", "route 2 .* can never match"),
        ("[[route]]\npath = '/a'\nhost = 'https://a.invalid'", "host must look like"),
        ("[[route]]\npath = '/a'\nupstream = 'tools'", "which is no process"),
        ("[[route]]\ntool = 'a'\narguments.n = 'int'", "'int' is no argument's type"),
        ("[[process]]\nname = 'app'\ncommand = 'a'", "needs a name of its own"),
        ("[[process]]\nname = 'worker'", "process 1 has no command"),
        ("replicas = 2", "needs a --serve"),
        ("store = 'db.invalid:5432'", "a.toml: store must be a loopback"),
        ("key-scope = 'all'", 'Write "route" or "service"'),
        ("[[model.turn]]", "turn 1 is empty"),
        ("[[model.turn]]\ntools = [{}]", "has no name"),
        ("verify = ' '", "a.toml: verify is empty"),
        ("thorough = 'yes'", "thorough has the wrong type"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_wrong_config_names_its_fault(tmp_path, text, words):
    (file := tmp_path / "a.toml").write_text(text)
    with pytest.raises(InputError, match=words):
        load_config(file)


@pytest.mark.parametrize(
    "line",
    [
        "API_KEY=hunter2 python app.py",
        "python app.py --token hunter2 --fast",
        "python app.py --client-secret='hunter2 too'",
        "curl -u me:hunter2 -H 'Authorization: Basic hunter2' -H 'Cookie: a=1; b=hunter2'",
        "curl '/pay?access_token=hunter2&k=hunter2hunter2'",
        "app --db postgresql://me:hunter2@localhost/db",
        "{'X-Api-Key': 'hunter2', 'password': 'hunter2'}",
    ],
)
def test_secrets_in_a_line_are_hidden(line):
    assert "hunter2" not in Redactor().command(line)


@pytest.mark.parametrize(
    "line",
    [
        "python broken.py no-key start",
        'TOKEN=$TOKEN curl -H "Idempotency-Key: charge-1" "$URL/pay?n=1&run=$RESUME_RUN_ID"',
        "KeyError: 'order_id'",
    ],
)
def test_other_lines_are_kept(line):
    assert Redactor().command(line) == line
