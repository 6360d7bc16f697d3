import codecs
import errno
import json
import os
from concurrent.futures import ThreadPoolExecutor

import msgspec
import pytest

from resume_conformance.reports.errors import InputError
from resume_conformance.reports.files import load_json, load_toml, read_text, write_atomically
from resume_conformance.reports.output import check_writable, write_reports


class Document(msgspec.Struct, forbid_unknown_fields=True):
    format: int
    items: list[str] = []


def load(tmp_path, data):
    path = tmp_path / "input.json"
    path.write_bytes(data)
    return load_json(path, Document, limit_bytes=1_000_000, newest_format=1)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("mark", "encoding"),
    [
        (b"", "utf-8"),
        (codecs.BOM_UTF8, "utf-8"),
        (codecs.BOM_UTF16_LE, "utf-16-le"),
        (codecs.BOM_UTF16_BE, "utf-16-be"),
    ],
)
def test_a_bom_and_crlf_change_nothing(tmp_path, mark, encoding):
    path = tmp_path / "text"
    path.write_bytes(mark + "é\r\nb\r\n".encode(encoding))
    assert read_text(path, 100) == "é\nb\n"


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "is empty"),
        (b'{"format": 1,\n "items": ["a', "line 2: the file is cut short"),
        (b'{"format": 1,\n "items": [\n', "line 2: the file is cut short"),
        (b'{"format": 1,\n<<<<<<< HEAD\n}', "line 2, column 1: .* merge conflict"),
        (b'{"format": 1, "items": ["a", 2]}', r"at \$.items\[1\]: Expected `str`"),
        (b'{"format": 1, "itmes": []}', "unknown field `itmes`"),
        (b'{"future": true, "format": 2}', "format 2 is newer .* Upgrade"),
        (b'{"format": 1,\n}', "line .*comma"),
        (b'{"format": 0}', "there is no format 0"),
        (b"[]", "Expected `object`"),
        (b'{"items": ["\xe9"]}', "byte 12: not valid UTF-8"),
        # Python 3.14 decodes as deep as its stack allows, and may get to the end.
        pytest.param(b'{"items": ' + b"[" * 200_000, "(nested too deeply|truncated)", id="deep"),
        pytest.param(b" " * 1_000_001, "larger than the limit of 1,000,000", id="large"),
    ],
)
def test_a_damaged_file_is_named_with_its_place_and_cause(tmp_path, data, message):
    with pytest.raises(InputError, match=f"input.json.*{message}"):
        load(tmp_path, data)


def test_brackets_in_strings_are_not_nesting(tmp_path):
    items = ["\\", '"' + "[" * 500, "", "{" * 500]
    assert load(tmp_path, json.dumps({"format": 1, "items": items}).encode()).items == items


@pytest.mark.parametrize("part", ["a.", '"=".', "'#' . ", '"\\"".'])
@pytest.mark.parametrize("line", ["{}z = 1", "[{}z]", 'x = {{ y = """a"""", {}z = 1 }}'])
def test_a_toml_key_of_very_many_parts_is_refused_before_it_is_parsed(tmp_path, part, line):
    (path := tmp_path / "input.toml").write_text(line.format(part * 30_000))
    with pytest.raises(InputError, match=r"input\.toml has a key of more than 100 dotted parts"):
        load_toml(path, 1 << 20)


def test_dots_in_toml_values_and_comments_are_not_parts_of_a_key(tmp_path):
    dots = "a." * 200
    quoted = [f'"\\"{dots}"', f"'{dots}'", f'"""\n"{dots}\n"""', f"'''\n'{dots}\n'''"]
    text = f"# {dots}\nx = [{', '.join(quoted + ['1.5'] * 200)}]"
    (path := tmp_path / "input.toml").write_text(text)
    assert len(load_toml(path, 1 << 20)["x"]) == 204


def test_writers_at_once_leave_one_whole_file(tmp_path):
    versions = [bytes([number]) * 100_000 for number in range(8)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda data: write_atomically(tmp_path / "file", data), versions))
    [written] = contents(tmp_path).values()
    assert written in versions


def test_writing_keeps_a_link_and_the_mode(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.touch(mode=0o600)
    link.symlink_to(real)
    write_atomically(link, b"new")
    assert link.is_symlink()
    assert (real.read_bytes(), real.stat().st_mode & 0o777) == (b"new", 0o600)


def test_a_full_disk_leaves_the_earlier_report_whole(tmp_path, make, monkeypatch):
    write_reports(make.results(make.trial(EO="pass")), tmp_path)
    before = contents(tmp_path)
    room = [None] * 3

    def fill_up(descriptor):
        if not room:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        room.pop()

    monkeypatch.setattr(os, "fsync", fill_up)
    with pytest.raises(InputError, match="No space left"):
        write_reports(make.results(make.trial(EO="fail")), tmp_path)
    assert contents(tmp_path) == before


def test_other_files_are_left_alone(tmp_path, make):
    (tmp_path / "badges").mkdir()
    for name in ("notes.txt", "badges/mine.svg"):
        (tmp_path / name).write_text("mine")
    mine = contents(tmp_path)
    write_reports(make.results(make.trial(EO="pass")), tmp_path)
    assert mine.items() < contents(tmp_path).items()


@pytest.mark.parametrize("out", ["file", "file/report", "taken", "badgeless", "x" * 300])
def test_an_unwritable_folder_is_refused(tmp_path, out):
    (tmp_path / "taken/index.html").mkdir(parents=True)
    (tmp_path / "badgeless").mkdir()
    (tmp_path / "badgeless/badges").touch()
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="another --out"):
        check_writable(tmp_path / out)


def test_checking_a_folder_creates_nothing(tmp_path):
    check_writable(tmp_path / "new" / "report")
    assert not list(tmp_path.iterdir())
