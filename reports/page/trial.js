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
    breadcrumbs(link({ target: target.id }, target.id)),
    heading(`${trial.scenario} on ${target.id}`),
    el("p.muted", {}, trial.summary),
    remark(target),
    el("div.chips", {}, verdicts,
      trial.unjudged && el("span.verdict.unjudged", {}, `${data.harms.twice}, not judged`)),
    el("div.columns", {},
      el("div.lead", {},
        trial.findings.map((finding) => findingCard(target, trial, finding)),
        trial.unjudged && unjudgedCard(trial.unjudged),
        reasonCards(target, trial),
        trialNotes(trial)),
      el("div.body", {}, trial.history.length ? timeline(trial) : noTimeline),
      el("aside.facts", {}, rerunCard(trial.rerun), countsCard(trial), targetFacts(target))),
  ];
}

function findingCard(target, trial, finding) {
  const cause = causeOf(target, finding.cause);
  const others = finding.passesOn.map((id) => link({ target: id, scenario: trial.scenario }, id));
  return el("section.card.finding", {},
    el("p.harm", {}, verdictChip("fail", finding.property), " ", capital(data.harms[finding.harm])),
    el("h2", {}, link({ target: target.id, cause: cause.id }, cause.title)),
    el("p.message", {}, finding.message),
    trial.history.length > 0 && evidenceButton(finding.events),
    adviceOf({ ...cause, advice: finding.advice ?? cause.advice }),
    others.length > 0 && el("p", {}, `${finding.property} holds in this scenario on `, joined(others, ", "), "."));
}

function adviceOf({ advice, workaround, sources }) {
  const proof = data.targets.some(({ id }) => id === workaround)
    ? link({ target: workaround }, workaround) : workaround;
  return [
    advice && el("h3", {}, workaround ? ["Workaround, proved by ", proof] : "Advice, not proved"),
    advice && el("p", {}, advice),
    sources.map(([label, place, linkable]) => [
      el("h3", {}, label),
      el("p", {}, linkable ? el("a", { href: place, rel: "noreferrer" }, place) : place),
    ]),
  ];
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
      ? [el("p", {}, stopped), el("details.muted", {}, el("summary", {}, "As recorded"), recorded)]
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

function rerunCard(command) {
  if (!command) return null;
  const text = el("pre", {}, command);
  const button = el("button", { type: "button", "aria-live": "polite" }, "Copy");
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(command);
      button.textContent = "Copied";
    } catch {
      getSelection().selectAllChildren(text);
      button.textContent = "Selected: copy it now";
    }
  });
  return card("Run it again", text, button);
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

