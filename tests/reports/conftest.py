"""Small results, written out, for the tests of everything that is drawn from results."""

import shutil

import pytest
from msgspec.structs import replace
from support import command

from resume_conformance.reports.console import Sheet
from resume_conformance.reports.explain import explain_target
from resume_conformance.reports.history import Event
from resume_conformance.reports.matrix import matrix_of, rows_of
from resume_conformance.reports.page.render import render_page
from resume_conformance.reports.results import FORMAT, Cause, Finding, Results, TargetResult, Trial
from resume_conformance.reports.results_file import load_results
from resume_conformance.reports.standing import standings_of

HOSTILE = (
    "</script><img src=//x.invalid onerror=alert(1)> | [a](b) `c` *d* &amp; ]]> \"'"
    "[bold]\x1b[2J\x00\u202e\ud800\n::error::# {{ 7 }} <!--data-->"
)


class Make:
    @staticmethod
    def trial(scenario="linear/kill", target="acme/sync", *, code="twice", **fields):
        """Verdicts are given by property, as in `EO="fail"`. Each failure gets a finding."""
        verdicts = {name: fields.pop(name) for name in list(fields) if name.isupper()}
        defaults = {
            "findings": tuple(
                Finding(name, code, f"{name} broke: {code}")
                for name, verdict in verdicts.items()
                if verdict == "fail"
            ),
            "rerun": f"resume-conformance run --target {target} --scenario {scenario}",
        }
        return Trial(target, scenario, verdicts, **defaults | fields)

    @staticmethod
    def results(*trials, version="1.0", **fields):
        targets = tuple(
            TargetResult(name, {"acme": version}, matrix_of(t for t in trials if t.target == name))
            for name in dict.fromkeys(trial.target for trial in trials)
        )
        return Results(FORMAT, targets, trials, **fields)


@pytest.fixture(scope="session")
def make():
    return Make


@pytest.fixture(scope="session")
def explained():
    """What `explain` prints of the first target."""

    def explained(results):
        rows, sheet = rows_of(results), Sheet(100, color=False)
        standings = standings_of(rows)
        explain_target(sheet, standings[0], rows[0], standings, results.complete)
        return str(sheet)

    return explained


@pytest.fixture(scope="session")
def hostile():
    """Results with markup and control characters in every string."""
    text = HOSTILE
    script = f"javascript:alert(1)//{text}"
    finding = Finding("EO", text, text, (1, 99), text, script, cause=text)
    cause = Cause(text, text, text, script, script, text, text, text)
    history = tuple(
        Event(seq, kind, text, text, text, detail={text: [text]})
        for seq, kind in enumerate(("plan", "request"))
    )
    trial = Trial(
        text,
        text,
        {"EO": "fail", "LV": "error"},
        findings=(finding,),
        reasons={"LV": text},
        notes=(text,),
        summary=text,
        entries={text: 1},
        rerun=text,
        history=history,
    )
    pairs = {text: text}
    target = TargetResult(
        text, pairs, matrix_of([trial]), text, pairs, pairs, (text,), (cause,), (text,)
    )
    return Results(FORMAT, (target,), (trial,), tool_version=text, created=text, notes=(text,))


@pytest.fixture(scope="session")
def real_run(tmp_path_factory):
    """One run of the reference and three controls, with its `folder` and its `results`."""
    folder = tmp_path_factory.mktemp("real")
    targets = ["reference/sqlite", "control/effect-replay", "control/refuses"]
    words = [f"--target={target}" for target in (*targets, "control/double-consume")]
    words += ["--scenario=linear", "--scenario=approval/racing-replies-16"]
    done = command("run", *words, cwd=folder)
    assert done.returncode == 0, done.output
    done.folder, done.results = folder, load_results(folder / "resume-report")
    return done


@pytest.fixture(scope="session")
def many_rows(real_run):
    """That run, copied to as many rows as a default run has, under names as long as theirs."""
    results = real_run.results
    frameworks = ["agent-framework", "autogen", "crewai", "langgraph", "llama-index", "pydantic-ai"]
    targets, trials = [], []
    for framework in frameworks:
        for target in results.targets:
            name = f"{framework}/{target.id.partition('/')[2][:10]}"
            targets.append(replace(target, id=name))
            trials += (replace(t, target=name) for t in results.trials if t.target == target.id)
    return replace(results, targets=tuple(targets), trials=tuple(trials))


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        pytest.skip("chromium is not on PATH")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium)
        yield browser
        browser.close()


@pytest.fixture
def show(browser, tmp_path):
    """Opens results. Any console message, script error or other request fails the test."""
    path, complaints, requests = tmp_path / "index.html", [], []
    page = browser.new_page(offline=True, permissions=["clipboard-read", "clipboard-write"])
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", complaints.append)
    page.on("request", lambda request: requests.append(request.url.partition("#")[0]))

    def show(results, fragment="", published=()):
        path.write_bytes(render_page(results, published))
        page.goto(path.as_uri() + fragment)
        return page

    yield show
    page.close()
    assert complaints == []
    assert set(requests) == {path.as_uri()}
