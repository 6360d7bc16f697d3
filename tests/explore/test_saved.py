import json
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import command, results_in

from resume_conformance.harness.explore.saved import load_scenario, save_scenario
from resume_conformance.reports.errors import InputError
from resume_conformance.scenarios.graph.links import links

SAMPLE = Path(__file__).with_name("format-1.json")
TEXT = SAMPLE.read_text()


def test_format_1_opens_whole_and_replays(tmp_path):
    save_scenario(load_scenario(SAMPLE), tmp_path / "again.json")
    assert json.loads((tmp_path / "again.json").read_text()) == json.loads(TEXT) | {"format": 3}
    assert command("replay", SAMPLE, "--target", "reference", cwd=tmp_path).returncode == 0
    (trial,) = results_in(tmp_path)["trials"]
    assert set(trial["verdicts"].values()) == {"pass"}
    assert trial["effects"] == {"charge": 1, "refund": 1, "remind": 2, "notify": 1}


def test_a_bom_crlf_and_letter_case_change_nothing(tmp_path):
    text = TEXT.replace('"step"', '"Step"').replace('"PC"', '"pc"').replace('"asks"', '"ASKS"')
    (tmp_path / "s.json").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert load_scenario(tmp_path / "s.json") == load_scenario(SAMPLE)


def nested(depth):
    step = {"type": "step", "name": f"s{depth}"}
    inner = [{"type": "nested", "name": f"n{depth}", "blocks": nested(depth - 1)}] if depth else []
    return [step, *inner, step | {"name": f"t{depth}"}]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TEXT[:300], "cut short"),
        (TEXT.replace('"format": 1', '"format": 4'), "format 4"),
        (TEXT.replace('"rounds": 2', '"rounds": 1000000000'), "1 to 10 rounds"),
        (TEXT.replace('"count": 2', '"count": 5000'), "from 2 to 64"),
        (TEXT.replace('"at": "approve"', '"at": "send"'), "must be `at` one of: approve"),
        (TEXT.replace('"merge"', '"charge"'), "used twice"),
        (TEXT.replace('"merge"', '"../x"'), "lower-case identifier"),
        (TEXT.replace('"declines"', '"decline"'), "decline"),
        (json.dumps({"format": 1, "workflow": {"blocks": nested(8)}}), "more than 6 deep"),
        # How deep Python can go depends on its version. If it gets through, the other cause shows.
        ('{"a": ' + "[" * 5000, "nested|cut short"),
        ('{"a": ' + "[" * 600 + "]" * 600 + "}", "nested|unknown field"),
        (TEXT + " " * 300_000, "larger"),
    ],
    ids=range(12),
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, text, message):
    (tmp_path / "s.json").write_text(text)
    with pytest.raises(InputError, match=r"s\.json") as caught:
        load_scenario(tmp_path / "s.json")
    assert any(cause in str(caught.value) for cause in message.split("|"))


def places(node):
    children = node.items() if isinstance(node, dict) else enumerate(node)
    for key, child in children:
        yield node, key
        if isinstance(child, dict | list):
            yield from places(child)


_SCRAPS = st.sampled_from([[], [[]], {}, "", "approve", "draft", "loop", "fork", 0, -1, 3, None])


@given(st.data())
def test_any_edit_gives_a_runnable_scenario_or_a_clear_error(tmp_path_factory, data):
    document = json.loads(TEXT)
    holder, key = data.draw(st.sampled_from(list(places(document))))
    if data.draw(st.booleans()):
        del holder[key]
    else:
        holder[key] = data.draw(_SCRAPS)
    (path := tmp_path_factory.getbasetemp() / "fuzzed.json").write_text(json.dumps(document))
    with suppress(InputError):
        assert links(load_scenario(path).workflow)
