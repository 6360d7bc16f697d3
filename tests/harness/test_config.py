from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from resume_conformance.harness.planning.config import Config, resolve_config
from resume_conformance.harness.planning.options import OPTIONS
from resume_conformance.reports.errors import InputError


def stored(folder, text, **flags):
    (folder / "pyproject.toml").write_text(f"[tool.resume-conformance]\n{text}", "utf-8")
    return resolve_config(flags, folder)


def test_every_option_can_be_stored():
    assert set(OPTIONS) | {"workers"} == set(Config.__struct_encode_fields__)


def test_spelling_and_paths(tmp_path):
    (inner := tmp_path / "src").mkdir()
    stored(tmp_path, 'Update_Baseline = true\nbaseline = "b.json"\nisolation = "SPAWN"')
    config = resolve_config({}, inner)
    assert (config.baseline, config.isolation) == (str(tmp_path / "b.json"), "spawn")
    assert config.update_baseline


def test_a_gate_on_the_command_line_replaces_the_stored_one(tmp_path):
    config = stored(tmp_path, 'baseline = "b.json"', strict=True)
    assert (config.strict, config.baseline) == (True, "")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("targets = []", "targets is not an option. Did you mean target?"),
        ("repeat = 'often'", "repeat must be a whole number"),
        ("target = [1]", "target must be a text or a list of texts"),
        ("deadline = inf", "deadline must be more than 0"),
        ("target = [", "is not valid TOML"),
        ("target = " + "[" * 5000, "nested too deeply"),
    ],
)
def test_a_mistake_names_the_file_and_the_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=r"pyproject\.toml") as caught:
        stored(tmp_path, text)
    assert message in str(caught.value)


_VALUES = st.sampled_from(
    ["1", "-1", "0.5", "nan", "true", "[]", "{}", "''", "'x'", "['x']", "'~no'"]
)


@given(st.lists(st.tuples(st.sampled_from(list(OPTIONS)) | st.text(), _VALUES | st.text())))
def test_any_file_gives_a_config_or_a_clear_error(tmp_path_factory, pairs):
    with suppress(InputError):
        text = "\n".join(f"{key} = {value}" for key, value in pairs)
        assert isinstance(stored(tmp_path_factory.getbasetemp(), text), Config)
    (tmp_path_factory.getbasetemp() / "pyproject.toml").unlink()
