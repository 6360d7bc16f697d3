// The trials behind one answer. Findings of other harms have no place here.
function questionView(target, index) {
  const { harm, text, property } = data.questions[index];
  const { kind } = target.answers[index];
  const behind = new Set(target.behind[index]);
  const causes = target.causes.filter(({ harms }) => harms.includes(harm));
  const harmed = target.trials.filter(({ scenario }) => behind.has(scenario));
  const having = (...verdicts) => target.verdicts
    .filter(([, given]) => verdicts.includes(given[property])).map(([scenario]) => scenario);
  const groups = [
    ["Never tried", "unsupported", having("unsupported")],
    ["Not judged", "unknown", having("unknown", "error")],
    ["Only a key stopped a repeat", "pass", kind === "keys" ? [...behind] : []],
    ["Not seen", "pass", having("pass", "fail")],
  ];
  return [
    ...targetHeader(target, text, target.summary),
    el("div.answers", {}, answerCard(target, index, false)),
    el("div.columns", {},
      el("div.body", {}, kind === "yes"
        ? [causeCards(causes.map((cause) => [[target, cause]])),
          harmed.length > 0 && [el("h2", {}, "Trials"), el("ul.card.items.trials", {},
            harmed.map((trial) => trialItem(target, trial, null, (finding) => finding.harm === harm)))]]
        : groups.map((group) => scenarioGroup(target, property, ...group))),
      el("aside.facts", {}, targetFacts(target))),
  ];
}

function scenarioGroup(target, property, title, verdict, scenarios) {
  const sharing = new Map();
  for (const scenario of scenarios) {
    const trial = target.trials.find((each) => each.scenario === scenario);
    const reason = trial ? reasonFor(target, trial, property) : "";
    sharing.set(reason, [...(sharing.get(reason) ?? []), scenario]);
  }
  return scenarios.length > 0 && el("section.card.behind", {},
    el("h2", {}, verdictChip(verdict, title), ` in ${counted(scenarios.length, "trial")}`),
    [...sharing].map(([reason, names]) => [
      reason && el("p", {}, prose(capital(reason))),
      el("ul.names", {}, names.map((scenario) => el("li", {}, trialLink(target, scenario)))),
    ]));
}
