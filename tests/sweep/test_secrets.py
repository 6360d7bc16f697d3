"""No secret is shown in any spelling, and nothing else is hidden."""

import base64
import json
import shlex
from urllib.parse import quote, quote_plus

import pytest
from sweep.programs import call

from resume_conformance.harness.recording.redact import Redactor

SECRET = "Zq8w/Rt5+Yu'2 Io\"9=Pa\nSd7Fg3Hj6Kl1Xc"
SPELLINGS = [
    repr,
    json.dumps,
    shlex.quote,
    quote,
    quote_plus,
    lambda text: repr(text.encode()),
    lambda text: text.encode().hex(),
    lambda text: text[-12:],
    *(lambda text, n=n: base64.b64encode(b"u" * n + text.encode()).decode() for n in range(3)),
    lambda text: base64.urlsafe_b64encode(text.encode()).decode(),
]


@pytest.mark.parametrize("spell", SPELLINGS)
def test_every_spelling_is_hidden(spell):
    shown = Redactor({"DB_PASS": SECRET})(f"failed with {spell(SECRET)}")
    assert len(shown.removeprefix("failed with ").replace("[hidden]", "")) <= 7, shown


@pytest.mark.parametrize(
    "name", ["DB_PASS", "MYSQL_PWD", "GITHUB_PAT", "PROXY_AUTH", "SLACK_WEBHOOK_URL", "api_key"]
)
def test_the_usual_names(name):
    assert Redactor({name: "correcthorse"})("is correcthorse") == "is [hidden]"


def test_other_variables_and_the_rest_of_an_address_are_kept():
    env = {"PWD": "/home/shop-2024", "COMPASS": "north-by-west", "AUTHOR": "Ada Lovelace"}
    env |= {"DATABASE_URL": "postgresql://app:hunter2hunter2@localhost/shop"}
    text = "/home/shop-2024 north-by-west Ada Lovelace postgresql localhost"
    assert Redactor(env)(f"{text} hunter2hunter2") == f"{text} [hidden]"


@pytest.mark.parametrize(
    "line",
    [
        "python app.py --max-tokens 500 --session nightly --auth none --key-file ./a.pem",
        "MAX_TOKENS=4096 SESSION=nightly-build python app.py --sort-key created_at",
        'curl -H "Authorization: Bearer $TOKEN" "$URL/runs?session=nightly-build&order=12345678"',
    ],
)
def test_a_command_that_holds_no_secret_still_runs(line):
    assert Redactor().command(line) == line


def test_a_variables_value_in_a_command_becomes_the_variable():
    redact = Redactor({"SHOP_TOKEN": "hunter2hunter2"})
    assert redact.command("app --token hunter2hunter2") == "app --token ${SHOP_TOKEN}"


@pytest.mark.parametrize(
    ("name", "value", "path", "parts"),
    [
        (
            "BOT_TOKEN",
            "8123456789:an-Odd_Half",
            "/bot8123456789:an-Odd_Half/send",
            ["odd_half", "odd-half", "8123456789"],
        ),
        (
            "ALERT_WEBHOOK",
            "https://a.invalid/hooks/T04QX7ZZ/wordsonlyhere",
            "/hooks/T04QX7ZZ/wordsonlyhere",
            ["t04qx7zz", "wordsonly"],
        ),
    ],
)
def test_no_part_in_a_path_reaches_an_id_or_a_file(
    sweep, tmp_path, monkeypatch, capsys, name, value, path, parts
):
    monkeypatch.setenv(name, value)
    sweep(lambda run: call(run, path), out=tmp_path)
    texts = [capsys.readouterr().out, *(file.read_text() for file in tmp_path.glob("*.*"))]
    assert "hidden" in texts[0]
    assert [part for part in parts if part in " ".join(texts).lower()] == []
