const WORST_FIRST = ["fail", "error", "unknown", "pass", "unsupported"];

function missingView(what) {
  return [breadcrumbs(), heading("Not in this report"), el("p", {}, `This report has no ${what}.`)];
}

// A target's trials: all of them, or those of one cell, one cause or one answer.
function targetView(target, place) {
  const property = Object.hasOwn(target.cells, place.get("property")) ? place.get("property") : null;
  const cause = causeOf(target, place.get("cause"));
  const answer = target.answers.find(({ harm }) => harm === place.get("question"));
  const topic = (property && data.properties[property]) || cause?.title || answer?.question;
  const verdictOf = (trial) => (property ? trial.verdicts[property] : trial.verdict);
  const trials = target.trials
    .filter((trial) => verdictOf(trial)
      && (!cause || trial.findings.some((finding) => finding.cause === cause.id))
      && (!answer?.scenarios.length || answer.scenarios.includes(trial.scenario)))
    .sort((a, b) => harmRank(a, property) - harmRank(b, property)
      || WORST_FIRST.indexOf(verdictOf(a)) - WORST_FIRST.indexOf(verdictOf(b)));
  const cells = Object.entries(target.cells).map(([name, [verdict, share]]) => {
    const chip = el(`a.verdict.${verdict}`,
      { href: address({ target: target.id, property: name }), title: data.plainly[name] },
      `${name} ${verdict} `, el("small", {}, share));
    if (name === property) chip.setAttribute("aria-current", "page");
    return chip;
  });
  return [
    topic ? breadcrumbs(link({ target: target.id }, target.id)) : breadcrumbs(),
    heading(topic ? `${target.id}: ${topic}` : target.id),
    el("p.muted", {}, property ? data.plainly[property] : target.summary),
    remark(target),
    el("div.chips", {}, cells),
    (answer || !topic) && el("div.answers", {},
      (answer ? [answer] : target.answers).map((each) => answerCard(target, each, !answer))),
    el("div.columns", {},
      el("div.lead", {}, cause && el("section.card.finding", {}, adviceOf(cause))),
      el("div.body", {}, el("ul.card.items.trials", {},
        trials.map((trial) => trialItem(target, trial, property)))),
      el("aside.facts", {}, targetFacts(target))),
  ];
}

function harmRank(trial, property) {
  const harms = Object.keys(data.harms);
  const shown = trial.findings.filter((finding) => !property || finding.property === property);
  const own = [...shown.map(({ harm }) => harm), ...(trial.unjudged && !property ? ["twice"] : [])];
  return Math.min(harms.length, ...own.map((harm) => harms.indexOf(harm)));
}

function remark(target) {
  if (target.isSweep) return el("p.note", {}, "A sweep of ", el("code", {}, sweptProgram(target)));
  return target.remark && el("p.note", {}, `This target is ${target.remark}.`);
}

function sweptProgram(target) {
  return (target.calls.find(([name]) => name === "start") ?? target.calls[0])?.[1] ?? "your program";
}

function answerCard(target, answer, linked) {
  const trials = linked && answer.scenarios.length > 0
    && link({ target: target.id, question: answer.harm }, "See the trials");
  return el(`section.card.answer.${answer.kind}`, {},
    el("h2", {}, answer.question), el("p", {}, answer.sentence, " ", trials));
}

function trialItem(target, trial, property, title = trial.scenario) {
  const concerns = (name) => !property || name === property;
  const findings = trial.findings.filter((finding) => concerns(finding.property));
  const reasons = Object.entries(trial.reasons).filter(([name]) => concerns(name)).map(([name, reason]) => {
    const stopped = trial.verdicts[name] === "unknown" && whyStopped(target, trial);
    return stopped ? findings.length === 0 && stopped : reason.split("\n")[0];
  });
  return el("li", {}, verdictChip(property ? trial.verdicts[property] : trial.verdict),
    el("div", {},
      link({ target: target.id, scenario: trial.scenario }, title),
      el("small", {}, [trial.summary, ...trial.marks].filter(Boolean).join(" · ")),
      findings.map(({ harm, message }) => (
        el("p", {}, el("span.harm", {}, `${capital(data.harms[harm])}: `), message))),
      trial.unjudged && el("p", {}, el("span.harm", {}, `${capital(data.harms.twice)}: `), trial.unjudged.message),
      [...new Set(reasons)].filter(Boolean).map((reason) => el("p", {}, reason))));
}

function whyStopped(target, trial) {
  const cause = causeOf(target, trial.stoppedBy);
  return cause && `Not judged, because the run was lost first: ${cause.title}.`;
}

function targetFacts(target) {
  const list = (title, tag, pairs, valueTag) => pairs.length > 0 && card(title,
    el(tag, {}, pairs.map(([name, value]) => [el("dt", {}, name), el("dd", {}, el(valueTag, {}, value))])));
  return [
    target.userMust.length > 0 && card("What you would have to do too",
      el("p.muted", {}, "The adapter does this, and the verdicts rest on it."),
      target.userMust.map((duty) => el("p", {}, duty))),
    list(target.isSweep ? "The program" : "Calls used", "dl", target.calls, "pre"),
    list("Versions", "dl.pairs", target.versions, "code"),
    list("Settings", "dl.pairs", target.settings, "code"),
    target.notes.length > 0 && card("About this target", target.notes.map((note) => el("p", {}, note))),
  ];
}

