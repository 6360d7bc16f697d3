const SERIOUS = ["unapproved", "twice", "lost"];

// Each entry is one cause, as pairs of a target and its cause there. The first pair is the evidence.
function causeCards(entries, { naming = false } = {}) {
  const opened = new Set();
  return entries.map((affects) => {
    const [[target, cause]] = affects;
    const swept = target.examples[target.causes.indexOf(cause)];
    const harm = target.isParked ? `Stranded, ${counted(cause.scenarios.length, "thread")}` : capital(data.harms[cause.harms[0]]);
    return el(`section.card.finding.cause${target.isParked || SERIOUS.includes(cause.harms[0]) ? "" : ".mild"}`, {},
      el("p.harm", {}, harm, swept?.calls && `: ${swept.calls}`),
      el("h2", {}, prose(cause.title)),
      naming && el("p.affects", {}, "Affects ", joined(affects.map(([each]) => targetLink(each)), ", ")),
      fixOf(affects, opened),
      target.isParked ? threadsOf(cause) : evidenceOf(target, cause, swept?.shown ?? [[cause.scenarios[0], cause.message]]),
      sourcesOf(cause));
  });
}

// A recipe is unfolded only the first time that a page has it, which `opened` keeps track of.
function fixOf(affects, opened) {
  const [[first]] = affects;
  const advice = [...new Set(affects.map(([, cause]) => cause.advice))].filter(Boolean);
  const proofs = [...new Set(affects.map(([, cause]) => cause.workaround))].filter(Boolean);
  const unproved = affects.filter(([, cause]) => !cause.workaround).map(([target]) => target.id);
  const names = proofs.map((id) => (targetOf(id) ? targetLink(targetOf(id)) : id));
  const title = first.isOwn ? "The fix" : !proofs.length ? "Advice, not proved"
    : ["The fix, proved by ", joined(names, ", "), unproved.length > 0 && `, but not for ${unproved.join(", ")}`];
  const known = proofs.map(targetOf).filter(Boolean);
  return advice.length > 0 && [
    el("h3", {}, title),
    advice.map((text) => el("p", {}, prose(text))),
    [...new Set(known.flatMap(({ recipes }) => recipes))].map((path) => (
      codeBlock(path, opened && !opened.has(path) && opened.add(path)))),
    known.filter(({ recipes, calls }) => !recipes.length && calls.length).map(({ id, calls, userMust }) => (
      codeBlock(`The calls of ${id}`, false,
        [...userMust.map((duty) => `# ${duty}`), ...calls.map(([name, call]) => `# ${name}\n${call}`)].join("\n")))),
  ];
}

function evidenceOf(target, cause, shown) {
  const more = cause.scenarios.length - new Set(shown.map(([scenario]) => scenario)).size;
  const others = `also in ${counted(more, target.isOwn ? "more point" : "more trial")}`;
  return [
    el("h3", {}, target.isOwn ? "The evidence" : `The evidence, on ${target.id}`),
    shown.map(([scenario, message]) => el("p", {}, trialLink(target, scenario), ": ", message)),
    el("p", {}, el("small", {}, joined([
      ...cause.marks,
      more > 0 && (target.published ? others : link({ target: target.id, cause: cause.id }, others)),
      target.published && target.caveat,
    ].filter(Boolean), " · "))),
    cause.rerun && commandBlock(cause.rerun),
  ];
}

function threadsOf({ scenarios }) {
  const ids = scenarios.map((scenario) => scenario.replace(/^thread\//, ""));
  return codeBlock("Their ids", true, ids.join("\n"));
}

function sourcesOf({ reproduction, sources }) {
  return [
    reproduction && el("h3", {}, "Reproduced with the framework alone"),
    reproduction && (Object.hasOwn(data.code, reproduction) ? codeBlock(reproduction) : el("p", {}, reproduction)),
    sources.map(([label, place, linkable]) => el("p", {}, el("small", {}, `${label}: `,
      linkable ? el("a", { href: place, rel: "noreferrer" }, place) : place))),
  ];
}

function codeBlock(name, open = false, code = data.code[name]) {
  const block = el("pre", { tabindex: 0 }, code);
  const lines = counted(code.trimEnd().split("\n").length, "line");
  return el("div.code", {},
    el("details", open ? { open: "" } : {}, el("summary", {}, name, " ", el("small", {}, lines)), block),
    copyButton(block, name));
}
