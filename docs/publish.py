"""Publishes results: rewrites the package's answers, docs/matrix.md, and the README's rows and
picture. Usage: python docs/publish.py [RESULTS ...]

Each RESULTS is a results file or a report's folder. A row is taken if it ran every default scenario
without an error, and of two such runs the later one. All other rows are kept.
The picture needs Chromium, and Playwright from the `test` extra.
"""

import re
import shutil
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from msgspec.structs import replace
from playwright.sync_api import FloatRect, sync_playwright
from update_findings import own_targets

from resume_conformance import Target
from resume_conformance.harness.planning.selection import select_scenarios
from resume_conformance.harness.trials.causes import causes_of
from resume_conformance.reports.errors import InputError
from resume_conformance.reports.files import write_together
from resume_conformance.reports.frameworks import Framework, frameworks_of
from resume_conformance.reports.markdown import escape, legend, matrix_table, table
from resume_conformance.reports.matrix import Row, cells_of, rows_of
from resume_conformance.reports.page.render import render_page
from resume_conformance.reports.published import SHIPPED, encode_published, load_published
from resume_conformance.reports.questions import QUESTIONS
from resume_conformance.reports.results import FORMAT, Results, TargetResult, Trial
from resume_conformance.reports.results_file import load_results
from resume_conformance.reports.shipped_code import recipes_of
from resume_conformance.reports.standing import Said, Standing, standings_of

DOCS = Path(__file__).parent
README, MATRIX, PICTURE = DOCS.parent / "README.md", DOCS / "matrix.md", DOCS / "report.png"
PICTURE_WIDTH, PICTURE_ROWS = 1280, 6


def updated(old: Iterable[Standing], runs: Iterable[Results]) -> list[Standing]:
    targets = {target.id: target for target in own_targets() if target.framework != "control"}
    standings = {standing.id: standing for standing in old}
    for results in sorted(runs, key=lambda results: results.created):
        for standing in _whole_rows(results, targets):
            standings[standing.id] = replace(standing, published=results.created[:10])
    return [_reworded(standings[id_], t) for id_, t in targets.items() if id_ in standings]


def _whole_rows(results: Results, targets: dict[str, Target]) -> Iterator[Standing]:
    for row in rows_of(results):
        if not (target := targets.get(row.target.id)):
            continue
        wanted = {s.id for s in select_scenarios([], thorough=False) if s.kind == target.kind}
        trials = tuple(trial for trial in row.trials if trial.scenario in wanted)
        if len(trials) < len(wanted):
            print(f"Not taken: {target.id} ran {len(trials)} of {len(wanted)} scenarios.")
        elif any("error" in trial.verdicts.values() for trial in trials):
            print(f"Not taken: {target.id} had errors.")
        else:
            yield from standings_of([Row(row.target, trials, cells_of(trials))])


def _reworded(standing: Standing, target: Target) -> Standing:
    """With the target's words of today, and commands that hold no path of the run."""
    causes = {cause.id: cause for cause in causes_of(target)}
    problems = (
        replace(
            problem,
            cause=causes.get(problem.cause.id, problem.cause),
            rerun=f"resume-conformance run --target {target.id} "
            f"--scenario {problem.scenarios[0]} --out resume-report/rerun",
        )
        for problem in standing.problems
    )
    return replace(
        standing,
        summary=target.summary,
        user_must=tuple(target.user_must),
        problems=tuple(problems),
    )


def pages(standings: list[Standing]) -> dict[Path, str]:
    frameworks = [framework for framework in frameworks_of(standings) if not framework.is_ours]
    titles = ["Framework, as it comes", "Charges twice", "Acts without approval", "Loses a run"]
    rows = table(
        [*titles, "Best set-up", "The same three", "Trials judged"], map(_readme_row, frameworks)
    )
    questions = ["Target", *(question.text for question in QUESTIONS), "Run on"]
    answers = ([escape(s.id), *map(_in_full, s.answers), s.published] for s in standings)
    matrix = list(map(_row, standings))
    return {
        README: _filled(README, frameworks=re.sub(r" ?\| ?", "|", rows)),
        MATRIX: _filled(
            MATRIX,
            answers=table(questions, answers),
            matrix=f"{matrix_table(matrix)}\n\n{legend(matrix)}",
        ),
    }


def _readme_row(framework: Framework) -> list[str]:
    usual, best = framework.as_it_comes, framework.best
    line = [f"{framework.name} {next(iter(usual.versions.values()))}", *map(_brief, usual.answers)]
    tried = f"{best.tried.judged}/{sum(best.tried)}"
    if best is usual:
        return [*line, "The same", "", tried]
    recipes = recipes_of(best)
    words = escape(framework.in_words(best))
    if recipes:
        words = f"`{best.workaround_for}` with [our recipe]({recipes[0]})"
    return [*line, words, ", ".join(map(_brief, best.answers)), tried]


def _brief(answer: Said) -> str:
    if answer.kind == "yes":
        return f"**Yes** ({answer.condition})"
    return "Not judged" if answer.kind == "unjudged" else "No"


def _in_full(answer: Said) -> str:
    if answer.kind == "yes":
        return f"**Yes**{answer.headline.removeprefix('Yes')}{', by design' * answer.by_design}"
    if answer.kind == "unjudged":
        return answer.headline
    return f"No{', with keys' * (answer.kind == 'keys')} ({answer.asked})"


def _row(standing: Standing) -> Row:
    trials = tuple(Trial(standing.id, *entry) for entry in standing.verdicts.items())
    return Row(TargetResult(standing.id, standing.versions), trials, cells_of(trials))


def _filled(path: Path, **parts: str) -> str:
    text = path.read_text()
    for name, part in parts.items():
        before, _, after = re.split(rf"(?s)(?<=<!-- {name} -->\n)(.*)(?=<!-- /{name} -->)", text)
        text = f"{before}{part}\n{after}"
    return text


def picture(standings: list[Standing]) -> bytes:
    """The top of the page, as it is after a run of every published row."""
    here = [replace(standing, published="") for standing in standings]
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium)
        page = browser.new_page(viewport={"width": PICTURE_WIDTH, "height": 2000})
        page.set_content(render_page(Results(FORMAT, (), ()), here).decode())
        last = page.locator("[data-framework]").nth(PICTURE_ROWS - 1).bounding_box()
        assert last, "the table is not visible"
        height = last["y"] + last["height"]
        area: FloatRect = {"x": 0, "y": 0, "width": PICTURE_WIDTH, "height": height}
        return page.screenshot(clip=area)


def main(paths: list[str]) -> None:
    standings = updated(load_published(), [load_results(Path(path)) for path in paths])
    files = {path: text.encode() for path, text in pages(standings).items()}
    files |= {SHIPPED.resolve(): encode_published(standings), PICTURE: picture(standings)}
    write_together(files.items())
    absent = {t.id for t in own_targets() if t.framework != "control"} - {s.id for s in standings}
    print(
        f"Published {len(standings)} rows. Never run whole: {', '.join(sorted(absent)) or 'none'}."
    )


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except InputError as error:
        sys.exit(str(error))
