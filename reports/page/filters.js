const MOST_MATCHES = 100;
const controls = [...document.querySelectorAll("#filters [name]")];

function chosenFilters() {
  return Object.fromEntries(controls.map(({ name, value }) => [name, value]));
}

function setFilters(place) {
  for (const control of controls) {
    control.value = place.get(control.name) ?? "";
    if (control.selectedIndex < 0) control.value = "";
  }
}

function searchText(target, trial) {
  trial.searchText ??= [
    target.id, trial.scenario, trial.summary, ...Object.values(trial.reasons),
    ...trial.findings.flatMap(({ code, cause, harm, message }) => (
      [code, cause, causeOf(target, cause).title, data.harms[harm], message])),
    trial.unjudged && `${data.harms.twice} ${trial.unjudged.message}`,
  ].join("\n").toLowerCase();
  return trial.searchText;
}

function matchingTrials(target, { framework, id, property, verdict, search }) {
  if ((framework && target.framework !== framework) || (id && target.id !== id)) return [];
  const words = search.toLowerCase().split(/\s+/).filter(Boolean);
  return target.trials.filter((trial) => {
    const verdicts = property ? [trial.verdicts[property]] : Object.values(trial.verdicts);
    return verdicts.some((given) => given && (!verdict || given === verdict))
      && words.every((word) => searchText(target, trial).includes(word));
  });
}

function applyFilters() {
  const filters = lastFilters = chosenFilters();
  const { property, verdict, search } = filters;
  const filtered = Object.values(filters).some(Boolean);
  const matches = new Map(data.targets.map((target) => [target.id, matchingTrials(target, filters)]));
  const concerned = (trial) => trial.findings.filter((finding) => !property || finding.property === property);

  for (const cell of document.querySelectorAll(".matrix [data-property]")) {
    cell.hidden = Boolean(property) && cell.dataset.property !== property;
  }
  for (const row of document.querySelectorAll(".matrix [data-target]")) {
    row.hidden = filtered && !matches.get(row.dataset.target).length;
  }
  const sections = [...document.querySelectorAll("#findings > section")];
  for (const section of sections) {
    const trials = matches.get(section.dataset.target);
    const causes = new Set(trials.flatMap(concerned).map(({ cause }) => cause));
    const scenarios = new Set(trials.map(({ scenario }) => scenario));
    for (const item of section.querySelectorAll("li")) {
      const { cause, scenarios: own } = item.dataset;
      const shown = own ? JSON.parse(own).some((scenario) => scenarios.has(scenario)) : causes.has(cause);
      item.hidden = !shown || (Boolean(verdict) && item.dataset.verdict !== verdict);
    }
    section.hidden = !section.querySelector("li:not([hidden])");
  }
  document.getElementById("no-findings").hidden = sections.some((section) => !section.hidden);

  const found = data.targets.flatMap((target) => matches.get(target.id).map((trial) => [target, trial]));
  const count = document.getElementById("count");
  const total = data.targets.reduce((sum, { trials }) => sum + trials.length, 0);
  count.textContent = `${filtered ? `${found.length.toLocaleString("en")} of ` : ""}`
    + `${counted(total, count.dataset.noun)} on ${counted(new Set(found.map(([target]) => target)).size, "target")}, `
    + `${found.filter(([, trial]) => concerned(trial).length).length} with a violation.`;
  showMatches(search.trim() || verdict ? found : [], property);
}

function showMatches(found, property) {
  const section = document.getElementById("matches");
  section.hidden = !found.length;
  section.querySelector("ul").replaceChildren(...found.slice(0, MOST_MATCHES).map(([target, trial]) => (
    trialItem(target, trial, property, `${trial.scenario} on ${target.id}`))));
  section.querySelector(":scope > p").textContent = found.length > MOST_MATCHES
    ? `These are the first ${MOST_MATCHES}. Narrow the filters to see the others.` : "";
}

