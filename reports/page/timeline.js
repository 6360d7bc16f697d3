const MARKS = {
  spawn: "process begins",
  enter: "step entered",
  return: "step returns",
  request: "request",
  effect: "effect",
  write: "store write",
  kill: "kill",
  fault: "other fault",
  outcome: "process ends",
};
const FATES = {
  deduplicated: "stopped by its key",
  dropped: "dropped, never applied",
  "not applied": "no effect",
};
const ROOMY_LANES = 5;
const MOST_LANES = 20;
const RUNS_SHOWN_OPEN = 3;
const UNJUDGED = "twice";

function timeline(trial) {
  const runs = splitIntoRuns(eventsOf(trial));
  const anyOffends = runs.some(offends);
  const opens = (run, index) => (
    anyOffends ? offends(run) : runs.length <= RUNS_SHOWN_OPEN || index === 0
  );
  const sections = el("div", {});
  const draw = (folding) => sections.replaceChildren(...runs.map((run, index) => {
    const plan = run[0].kind === "plan" && run[0].text ? `: ${run[0].text}` : "";
    const title = runs.length > 1 ? `Run ${index + 1} of ${runs.length}${plan}` : "Timeline";
    const open = sections.children[index]?.open ?? opens(run, index);
    return runSection(folding ? folded(run) : run, title, open);
  }));
  draw(true);
  const kinds = new Set(runs.flat().map((event) => event.kind));
  const key = Object.entries(MARKS).filter(([kind]) => kinds.has(kind));
  const whole = el("div", {},
    el("ul.legend.key", { "aria-label": "Key to the timeline" },
      key.map(([kind, name]) => el("li", {}, el(`span.mark.${kind}`, {}), name))),
    el("div.controls", {},
      runs.some((run) => folded(run).length < run.length) && toggle("Fold like racers", true, draw),
      kinds.has("write") && toggle("Store writes", true, (on) => whole.classList.toggle("hide-writes", !on)),
      toggle("Event details", false, (on) => whole.classList.toggle("show-details", on))),
    sections);
  return whole;
}

function eventsOf(trial) {
  const blamed = new Map();
  const unjudged = { property: UNJUDGED, events: trial.unjudged?.events ?? [] };
  for (const { property, events } of [...trial.findings, unjudged]) {
    for (const seq of events) blamed.set(seq, (blamed.get(seq) ?? new Set()).add(property));
  }
  return trial.history.map(([seq, kind, process, text, at, detail, fate]) => ({
    seqs: [seq], kind, text, at, detail, fate,
    // The end is the whole run's, though it names the process whose outcome it repeats.
    process: kind === "end" ? "" : process,
    properties: [...(blamed.get(seq) ?? [])],
  }));
}

// The last of a finding's events is the one that broke the rule.
function showEvidence(seqs) {
  for (const seq of [...seqs].sort((a, b) => b - a)) {
    const row = document.querySelector(`.timeline tr[data-seqs~="${seq}"]`);
    if (!row) continue;
    row.closest("details").open = true;
    row.focus({ preventScroll: true });
    row.scrollIntoView({ block: "center" });
    return;
  }
}

function toggle(label, checked, onChange) {
  const box = el("input", { type: "checkbox" });
  box.checked = checked;
  box.addEventListener("change", () => onChange(box.checked));
  return el("label", {}, box, label);
}

function splitIntoRuns(events) {
  const runs = [];
  for (const event of events) {
    if (event.kind === "plan" || !runs.length) runs.push([]);
    runs.at(-1).push(event);
  }
  return runs;
}

function offends(run) {
  return run.some((event) => event.properties.length);
}

// A sweep has many runs, so each is drawn only when it is opened.
function runSection(run, title, open) {
  const section = el("details.card.run", {},
    el("summary", {}, title, offends(run) && verdictChip("fail", "harm")));
  const draw = () => {
    if (!section.open || section.querySelector("table")) return;
    section.append(runTable(run.filter((event) => event.kind !== "plan")));
  };
  section.open = open;
  section.addEventListener("toggle", draw);
  draw();
  return section;
}

function runTable(events) {
  const lanes = [...new Set(events.map((event) => event.process).filter(Boolean))];
  const lives = lanes.map((lane) => lifeline(events, lane));
  const laneName = (name, more = "") => el(`th.lane${more}`, { scope: "col" }, el("span", {}, name));
  const room = lanes.length > MOST_LANES ? ".crowded.packed" : lanes.length > ROOMY_LANES ? ".crowded" : "";
  return el(`table.timeline${room}`, {},
    el("thead", {}, el("tr", {},
      el("th.at", { scope: "col" }, "ms"),
      lanes.map((lane) => laneName(lane)),
      laneName("service", ".service"),
      el("th.what", { scope: "col" }, "what happened"))),
    el("tbody", {}, events.map((event, row) => eventRow(event, lanes, lives.map((life) => life[row])))));
}

// The classes that draw a lane's line in each row. A name can be used again after a rewind.
function lifeline(events, lane) {
  const spans = [];
  events.forEach((event, row) => {
    if (event.process !== lane) return;
    if (event.kind === "spawn" || !spans.length) spans.push({ first: row, last: row });
    // The service may apply a request after its caller has died.
    else if (event.kind !== "effect") spans.at(-1).last = row;
  });
  const classes = events.map(() => "");
  for (const { first, last } of spans) {
    classes.fill(".alive", first, last + 1);
    classes[first] += ".first";
    classes[last] += ".last";
  }
  return classes;
}

function eventRow(event, lanes, lines) {
  const own = lanes.indexOf(event.process);
  const atService = event.kind === "request" || event.kind === "effect";
  const known = Object.hasOwn(MARKS, event.kind);
  const mark = (known || own >= 0)
    && el(`span.mark.${known ? event.kind : "other"}`, { role: "img", "aria-label": MARKS[event.kind] ?? event.kind });
  const wired = event.kind === "request" && own >= 0;
  const wire = (index) => (!wired || index < own ? "" : index === own ? ".wire.caller" : ".wire");
  const classes = `${event.kind}${event.fate ? ".stopped" : ""}${event.properties.length ? ".offending" : ""}`;
  return el(`tr.${classes}`, { tabindex: -1, "data-seqs": event.seqs.join(" ") },
    el("td.at", {}, Math.round(event.at * 1000).toLocaleString("en")),
    lines.map((line, index) => el(`td.lane${line}${wire(index)}`, {}, index === own && !atService && mark)),
    el(`td.lane.service.alive${wire(lanes.length)}`, {}, atService && mark),
    el("td.what", {},
      event.process && el("span.who.process", {}, `${event.process}:`),
      own < 0 && !atService && mark,
      event.kind === "end" && el("span.who", {}, "in the end:"),
      event.text || event.kind,
      event.seqs.length > 1 && [" ", el("span.times", {}, `×${event.seqs.length}`)],
      event.fate && [" ", el(event.fate === "dropped" ? "span.fate.dropped" : "span.fate", {}, FATES[event.fate])],
      event.properties.map((name) => (
        [" ", name === UNJUDGED ? el("span.verdict.unjudged", {}, name) : verdictChip("fail", name)])),
      event.detail && el("code.detail", {}, event.detail)));
}

