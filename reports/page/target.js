const WORST_FIRST = ["fail", "error", "unknown", "pass", "unsupported"];

function missingView(what) {
  return [breadcrumbs(), heading("Not in this report"), el("p", {}, `This report has no ${what}.`)];
}

// All of a target, or one of its cells or causes.
function targetView(target, place) {
  const [property] = target.cells.find(([name]) => name === place.get("property")) ?? [];
  const cause = causeOf(target, place.get("cause"));
  const topic = (property && data.properties[property]) || cause?.title;
  const verdictOf = (trial) => (property ? trial.verdicts[property] : trial.verdict);
  const trials = target.trials
    .filter((trial) => verdictOf(trial) && (!cause || cause.scenarios.includes(trial.scenario)))
    .sort((a, b) => harmRank(a, property) - harmRank(b, property)
      || WORST_FIRST.indexOf(verdictOf(a)) - WORST_FIRST.indexOf(verdictOf(b)));
  const cells = target.cells.map(([name, verdict, share]) => {
    const chip = el(`a.verdict.${verdict}`,
      { href: address({ target: target.id, property: name }), title: data.plainly[name] },
      `${name} ${verdict} `, el("small", {}, share));
    if (name === property) chip.setAttribute("aria-current", "page");
    return chip;
  });
  const concerns = (finding) => (cause ? finding.cause === cause.id : !property || finding.property === property);
  const causes = cause ? [cause] : property ? [] : target.causes;
  return [
    ...targetHeader(target, topic, property ? data.plainly[property] : target.summary),
    el("div.chips", {}, cells),
    !topic && !target.isOwn && el("div.answers", {}, data.questions.map((_, index) => answerCard(target, index))),
    el("div.columns", {},
      el("div.body", {},
        !topic && target.recipes.length > 0 && card("The recipe", target.recipes.map((path) => codeBlock(path, true))),
        !topic && causes.length > 0 && el("h2", {}, "Causes, worst first"),
        causeCards(causes.map((each) => [[target, each]])),
        causes.length > 0 && trials.length > 0 && el("h2", {}, "Trials"),
        trials.length > 0 && el("ul.card.items.trials", {},
          trials.map((trial) => trialItem(target, trial, property, concerns)))),
      el("aside.facts", {}, targetFacts(target))),
  ];
}

function targetHeader(target, topic, summary) {
  const own = topic ? [link({ target: target.id }, target.id)] : [];
  return [
    target.isOwn ? breadcrumbs() : breadcrumbs(frameworkLink(target), ...own),
    heading(topic ? [`${target.id}: `, prose(topic)] : target.id),
    el("p.muted", {}, summary, !topic && !target.isOwn && [" · ", link({ compare: target.id }, "Compare it with another")]),
    remark(target),
  ];
}

function frameworkLink(target) {
  return link({ about: target.framework }, frameworkOf(target.framework).name);
}

function harmRank(trial, property) {
  const harms = Object.keys(data.harms);
  const shown = trial.findings.filter((finding) => !property || finding.property === property);
  const own = [...shown.map(({ harm }) => harm), ...(trial.unjudged && !property ? ["twice"] : [])];
  return Math.min(harms.length, ...own.map((harm) => harms.indexOf(harm)));
}

function remark(target) {
  if (target.isParked) return null;
  if (target.isOwn) return el("p.note", {}, "A sweep of ", el("code", {}, sweptProgram(target)));
  const sentences = [target.remark && `This target is ${target.remark}.`, target.caveat && `${capital(target.caveat)}.`];
  return sentences.some(Boolean) && el("p.note", {}, sentences.filter(Boolean).join(" "));
}

function sweptProgram(target) {
  return (target.calls.find(([name]) => name === "start") ?? target.calls[0])?.[1] ?? "your program";
}

function answerCard(target, index, linked = true) {
  const { kind, sentence } = target.answers[index];
  const { text, harm } = data.questions[index];
  return el(`section.card.answer.${kind}`, {},
    el("h2", {}, text),
    el("p", {}, prose(sentence), " ", linked && link({ target: target.id, question: harm }, "See the trials")));
}

function trialItem(target, trial, property, concerns, title = trial.scenario) {
  const findings = trial.findings.filter(concerns);
  const reasons = Object.keys(trial.reasons).filter((name) => !property || name === property)
    .filter((name) => !(findings.length && trial.stoppedBy && trial.verdicts[name] === "unknown"))
    .map((name) => reasonFor(target, trial, name));
  const doubled = trial.unjudged && concerns({ property: "EO", harm: "twice" });
  return el("li", {}, verdictChip(property ? trial.verdicts[property] : trial.verdict),
    el("div", {},
      link({ target: target.id, scenario: trial.scenario }, title),
      el("small", {}, [trial.summary, ...trial.marks].filter(Boolean).join(" · ")),
      findings.map(({ harm, message }) => harmLine(harm, message)),
      doubled && harmLine("twice", trial.unjudged.message),
      [...new Set(reasons)].filter(Boolean).map((reason) => el("p", {}, prose(reason)))));
}

function harmLine(harm, message) {
  return el("p", {}, el("span.harm", {}, `${capital(data.harms[harm])}: `), message);
}

function reasonFor(target, trial, property) {
  const stopped = trial.verdicts[property] === "unknown" && whyStopped(target, trial);
  return stopped || (trial.reasons[property] ?? "").split("\n")[0];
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
      target.userMust.map((duty) => el("p", {}, prose(duty)))),
    list(target.isOwn ? "The program" : "Calls used", "dl", target.calls, "pre"),
    list("Versions", "dl.pairs", target.versions, "code"),
    list("Settings", "dl.pairs", target.settings, "code"),
    target.notes.length > 0 && card("About this target", target.notes.map((note) => el("p", {}, prose(note)))),
  ];
}

