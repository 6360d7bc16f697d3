"""Putting the page together, as one file that needs nothing else."""

import re
from base64 import b64encode
from collections.abc import Sequence
from hashlib import sha256
from importlib.resources import files
from urllib.parse import quote, urlencode

from jinja2 import Environment, FunctionLoader, StrictUndefined
from markupsafe import Markup

from resume_conformance.reports import digest, harm, matrix, own_program, text, threads
from resume_conformance.reports.files import encode_json
from resume_conformance.reports.frameworks import frameworks_of
from resume_conformance.reports.page.data import page_data
from resume_conformance.reports.page.grid import grids
from resume_conformance.reports.published import load_published, with_published
from resume_conformance.reports.questions import QUESTIONS
from resume_conformance.reports.results import PROPERTIES, Results
from resume_conformance.reports.standing import Standing, standings_of

_DATA_PLACE = b"<!--data-->"
_STYLES = ("page.css", "overview.css", "own_program.css", "timeline.css")
_SCRIPTS = (
    "elements.js",
    "folding.js",
    "timeline.js",
    "cause.js",
    "trial.js",
    "target.js",
    "question.js",
    "framework.js",
    "compare.js",
    "filters.js",
    "routes.js",
)


def render_page(results: Results, published: Sequence[Standing] | None = None) -> bytes:
    """`published` stand in for what did not run, and are by default the package's own."""
    rows = matrix.rows_of(results)
    only_own = bool(rows) and all(matrix.is_own_program(row.target.id) for row in rows)
    if published is None:
        published = () if only_own else load_published()
    frameworks = frameworks_of(with_published(standings_of(rows), published))
    style, script = ("".join(map(_asset, names)) for names in (_STYLES, _SCRIPTS))
    environment = Environment(
        loader=FunctionLoader(_asset),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_shown,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(
        matrix=matrix,
        digest=digest,
        harm=harm,
        text=text,
        own_program=own_program,
        threads=threads,
        grids=grids,
        link=_link,
        prose=_prose,
    )
    page = environment.get_template(
        f"{'own_program' if only_own else 'overview'}.html.jinja"
    ).render(
        results=results,
        rows=rows,
        columns={name: PROPERTIES[name] for name in matrix.columns_of(rows)},
        frameworks=frameworks,
        questions=QUESTIONS,
        style=Markup(style),
        script=Markup(script),
        policy=f"default-src 'none'; img-src data:; base-uri 'none'; "
        f"style-src {_fingerprint(style)}; script-src {_fingerprint(script)}",
    )
    # With no "<" in it, nothing in the data can end its script element.
    data = encode_json(page_data(rows, frameworks)).replace(b"<", b"\\u003c")
    return page.encode().replace(_DATA_PLACE, data)


def _asset(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


def _shown(value: object) -> object:
    is_plain_text = isinstance(value, str) and not isinstance(value, Markup)
    return text.printable(str(value)) if is_plain_text else value


def _link(**place: str) -> str:
    shown = {key: text.printable(value) for key, value in place.items()}
    return "#" + urlencode(shown, safe="/", quote_via=quote)


def _prose(words: str) -> Markup:
    """What stands in backticks is set as code."""
    parts = re.split(r"`([^`]+)`", text.printable(words))
    return Markup().join(Markup("<code>%s</code>") % p if i % 2 else p for i, p in enumerate(parts))


def _fingerprint(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"
