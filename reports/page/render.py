"""Putting the page together, as one file that needs nothing else."""

import json
from base64 import b64encode
from collections.abc import Iterable
from hashlib import sha256
from importlib.resources import files
from itertools import groupby
from urllib.parse import quote, urlencode

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup

from resume_conformance.reports import digest, harm, matrix, text
from resume_conformance.reports.files import encode_json
from resume_conformance.reports.page.data import page_data
from resume_conformance.reports.questions import KINDS, QUESTIONS, Answer, answers_of
from resume_conformance.reports.results import PROPERTIES, Results, Trial
from resume_conformance.reports.triggers import rarity

_DATA_PLACE = b"<!--data-->"
_STYLES = ("page.css", "overview.css", "timeline.css")
_SCRIPTS = (
    "elements.js",
    "folding.js",
    "timeline.js",
    "trial.js",
    "target.js",
    "filters.js",
    "routes.js",
)


def render_page(results: Results) -> bytes:
    rows = matrix.rows_of(results)
    answers = answers_of(rows)
    style, script = ("".join(map(_asset, names)) for names in (_STYLES, _SCRIPTS))
    environment = Environment(
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_shown,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(
        matrix=matrix, digest=digest, harm=harm, text=text, link=_link, scenarios=_scenarios
    )
    page = environment.from_string(_asset("page.html.jinja")).render(
        results=results,
        rows=rows,
        columns={name: PROPERTIES[name] for name in matrix.columns_of(rows)},
        frameworks=dict.fromkeys(matrix.framework_of(row.target.id) for row in rows),
        sweeps=[row for row in rows if matrix.is_sweep(row.target.id)],
        questions=[(question, _alike(rows, answers, i)) for i, question in enumerate(QUESTIONS)],
        style=Markup(style),
        script=Markup(script),
        policy=f"default-src 'none'; img-src data:; base-uri 'none'; "
        f"style-src {_fingerprint(style)}; script-src {_fingerprint(script)}",
    )
    # With no "<" in it, nothing in the data can end its script element.
    data = encode_json(page_data(rows, answers)).replace(b"<", b"\\u003c")
    return page.encode().replace(_DATA_PLACE, data)


def _alike(
    rows: list[matrix.Row], answers: dict[str, list[Answer]], question: int
) -> list[list[tuple[matrix.Row, Answer]]]:
    """The rows, grouped by their answer to one question. A workaround's row is no framework's
    own verdict, so it stands here only in a report that has no other."""
    own = [row for row in rows if not row.target.workaround_for] or rows
    pairs = [(row, answers[row.target.id][question]) for row in own]
    pairs.sort(key=lambda pair: _order(pair[1]))
    return [list(group) for _, group in groupby(pairs, key=lambda pair: pair[1].headline)]


def _order(answer: Answer) -> tuple[int, int, str]:
    trigger = rarity(answer.condition) if answer.kind == "yes" else 0
    return KINDS.index(answer.kind), trigger, answer.headline


def _asset(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


def _shown(value: object) -> object:
    is_plain_text = isinstance(value, str) and not isinstance(value, Markup)
    return text.printable(str(value)) if is_plain_text else value


def _link(**place: str) -> str:
    shown = {key: text.printable(value) for key, value in place.items()}
    return "#" + urlencode(shown, safe="/", quote_via=quote)


def _scenarios(trials: Iterable[Trial]) -> str:
    return json.dumps([text.printable(trial.scenario) for trial in trials])


def _fingerprint(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"
