// Two targets side by side, with only what differs.
function compareView(place) {
  const choices = data.targets.filter(({ isOwn }) => !isOwn);
  const left = targetOf(place.get("compare")) ?? choices[0];
  const family = frameworkOf(left.framework);
  const right = targetOf(place.get("with"))
    ?? [...[family.best, family.asItComes].map(targetOf), ...choices].find((target) => target !== left) ?? left;
  const pair = [left, right];
  const pickers = pair.map((chosen, side) => {
    const select = el("select", { "aria-label": side ? "Second target" : "First target" }, choices.map((target) => (
      el("option", { value: target.id, ...(target === chosen && { selected: "" }) },
        target.id, target.published && " (published)"))));
    select.addEventListener("change", () => {
      const [compare, other] = pickers.map(({ value }) => value);
      location.hash = address({ compare, with: other });
    });
    return select;
  });
  const line = (title, cell) => el("tr", {}, el("th", { scope: "row" }, title), pair.map((target) => el("td", {}, cell(target))));
  const part = (title, lines) => lines.length > 0 && el("tbody", {}, el("tr.part", {}, el("th", { colspan: 3 }, title)), lines);
  const only = (target, list) => list(target).filter((item) => !list(target === left ? right : left).includes(item));
  const lists = (title, list, show) => (pair.some((target) => only(target, list).length)
    ? [line(title, (target) => only(target, list).map((item) => el("p", {}, show(target, item))))] : []);

  const verdicts = new Map(pair.map((target) => [target, new Map(target.verdicts)]));
  const shared = [...verdicts.get(left).keys()].filter((scenario) => verdicts.get(right).has(scenario));
  const differing = (scenario) => Object.keys(data.properties).filter((name) => (
    verdicts.get(left).get(scenario)[name] !== verdicts.get(right).get(scenario)[name]));
  const different = shared.filter((scenario) => differing(scenario).length);
  // A "No" in fewer trials is a weaker one.
  const said = ({ answers: all }, index) => all[index].headline + (all[index].kind === "yes" ? "" : all[index].asked);
  const answers = data.questions.flatMap(({ text }, index) => (
    said(left, index) === said(right, index) ? [] : [line(text, (target) => answerLink(target, index))]));
  const unshared = pair.filter((target) => target.verdicts.length > shared.length).map((target) => (
    ` ${counted(target.verdicts.length - shared.length, "scenario")} ran only on ${target.id}.`));
  return [
    breadcrumbs(),
    heading("Compare two targets"),
    el("p.muted", { role: "status" },
      `Only differences are shown: ${answers.length} of ${data.questions.length} answers, and `
      + `${different.length} of ${counted(shared.length, "shared scenario")}.`, unshared),
    el("table.card.comparison.body", {},
      el("thead", {}, el("tr", {}, el("td", {}), pair.map((target, side) => el("th", { scope: "col" },
        pickers[side], el("small", {}, prose(target.inWords)),
        el(target.caveat ? "small.caveat" : "small", {}, capital(target.caveat) || target.versions[0]?.join(" ")))))),
      part("Answers", answers),
      part("On one side only", [
        ...lists("Causes", ({ causes }) => causes.map(({ id }) => id),
          (target, id) => link({ target: target.id, cause: id }, prose(causeOf(target, id).title))),
        ...lists("You must", ({ userMust }) => userMust, (_, duty) => prose(duty)),
      ]),
      part("Scenarios", different.map((scenario) => line(scenario, (target) => differing(scenario).map((name) => {
        const verdict = verdicts.get(target).get(scenario)[name];
        return [trialLink(target, scenario, verdict ? verdictChip(verdict, `${name} ${verdict}`) : `no ${name}`), " "];
      }))))),
  ];
}
