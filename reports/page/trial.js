const DELIVERIES = {
  "at least once": "A call that was in doubt is sent again, so it needs an idempotency key.",
  "at most once": "A call that was in doubt is not sent again.",
};

function trialView(target, trial) {
  const verdicts = Object.entries(trial.verdicts).map(([name, verdict]) => (
    el(`a.verdict.${verdict}`,
      { href: address({ target: target.id, property: name }), title: data.plainly[name] },
      `${name} ${verdict} `, el("small", {}, data.properties[name]))
  ));
  const noTimeline = el("p.card.muted", {}, "Nothing was recorded, so there is no timeline.");
  return [
    target.isOwn ? breadcrumbs() : breadcrumbs(frameworkLink(target), link({ target: target.id }, target.id)),
    heading(target.isOwn ? trial.scenario : `${trial.scenario} on ${target.id}`),
    el("p.muted", {}, trial.summary),
    remark(target),
    el("div.chips", {}, verdicts,
      trial.unjudged && el("span.verdict.unjudged", {}, `${data.harms.twice}, not judged`)),
    el("div.columns", {},
      el("div.lead", {},
        [...new Set(trial.findings.map(({ cause }) => cause))].map((id) => findingCard(target, trial, id)),
        trial.unjudged && unjudgedCard(trial.unjudged),
        reasonCards(target, trial),
        trialNotes(trial)),
      el("div.body", {}, trial.history.length ? timeline(trial) : noTimeline),
      el("aside.facts", {}, trial.rerun && card("Run it again", commandBlock(trial.rerun)), countsCard(trial), targetFacts(target))),
  ];
}

function findingCard(target, trial, id) {
  const cause = causeOf(target, id);
  const findings = trial.findings.filter((finding) => finding.cause === id);
  const advice = new Set(findings.map((finding) => finding.advice ?? cause.advice));
  return el("section.card.finding", {},
    el("p.harm", {}, capital(data.harms[findings[0].harm])),
    el("h2", {}, link({ target: target.id, cause: id }, prose(cause.title))),
    findings.map(({ property, message, events, passesOn }) => [
      el("p", {}, verdictChip("fail", property), " ", el("span.message", {}, message)),
      trial.history.length > 0 && evidenceButton(events),
      passesOn.length > 0 && el("p.muted", {}, `${property} holds in this scenario on `,
        joined(passesOn.map((other) => link({ target: other, scenario: trial.scenario }, other)), ", "), "."),
    ]),
    fixOf([[target, { ...cause, advice: [...advice].join(" ") }]]),
    sourcesOf(cause));
}

function unjudgedCard({ message, events }) {
  return el("section.card.finding.unjudged", {},
    el("h2", {}, "Harm that this trial does not judge"),
    el("p.message", {}, message),
    evidenceButton(events));
}

function evidenceButton(events) {
  if (!events.length) return null;
  const button = el("button", { type: "button" }, "Show it in the timeline");
  button.addEventListener("click", () => showEvidence(events));
  return button;
}

function reasonCards(target, trial) {
  const sharing = new Map();
  for (const [name, reason] of Object.entries(trial.reasons)) {
    sharing.set(reason, [...(sharing.get(reason) ?? []), name]);
  }
  return [...sharing].map(([reason, names]) => {
    const verdict = trial.verdicts[names[0]] ?? "unknown";
    const stopped = verdict === "unknown" && whyStopped(target, trial);
    const recorded = el("p.reason", {}, reason);
    return card([verdictChip(verdict), " ", names.join(", ")], stopped
      ? [el("p", {}, prose(stopped)), el("details.muted", {}, el("summary", {}, "As recorded"), recorded)]
      : recorded);
  });
}

function trialNotes(trial) {
  const repeated = trial.tries > 1 && trial.verdict === "pass";
  const notes = [
    ...trial.marks,
    ...(repeated ? [`No violation was seen in ${trial.tries} tries.`] : []),
    ...(trial.delivery ? [`Delivery: ${trial.delivery}. ${DELIVERIES[trial.delivery]}`] : []),
    ...trial.notes,
  ];
  return notes.length > 0 && card("Notes", [...new Set(notes)].map((note) => el("p", {}, note)));
}

function countsCard(trial) {
  // A sweep sees only calls, and a column of zeros would say that no step ran.
  const first = trial.counts.some(([, entries]) => entries) ? 0 : 1;
  const titles = ["step", ...["entries", "requests", "effects"].slice(first)];
  return trial.counts.length > 0 && card("Counts",
    el("table.counts", {},
      el("thead", {}, el("tr", {}, titles.map((title) => el("th", { scope: "col" }, title)))),
      el("tbody", {}, trial.counts.map(([step, ...counts]) => (
        el("tr", {}, el("th", { scope: "row" }, step),
          counts.slice(first).map((count) => el("td", {}, count)))
      )))));
}

