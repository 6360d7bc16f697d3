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

// The verdict is matched against the cells, as those are what the matrix shows.
function matchingCells(target, { framework, id, property, verdict }) {
  if ((framework && target.framework !== framework) || (id && target.id !== id)) return [];
  return target.cells
    .filter(([name, given]) => (!property || name === property) && (!verdict || given === verdict))
    .map(([name]) => name);
}

// Each trial with the properties by which it matches.
function matchingTrials(target, filters) {
  const cells = matchingCells(target, filters);
  const words = filters.search.toLowerCase().split(/\s+/).filter(Boolean);
  return target.trials.flatMap((trial) => {
    const names = cells.filter((name) => trial.verdicts[name] && (!filters.verdict || trial.verdicts[name] === filters.verdict));
    return names.length && words.every((word) => searchText(target, trial).includes(word)) ? [{ target, trial, names }] : [];
  });
}

function applyFilters() {
  const filters = lastFilters = chosenFilters();
  const { property, verdict, search } = filters;
  const filtered = Object.values(filters).some(Boolean);
  const matches = new Map(data.targets.map((target) => [target.id, matchingTrials(target, filters)]));
  const found = [...matches.values()].flat();

  for (const cell of document.querySelectorAll(".matrix [data-property]")) {
    cell.hidden = Boolean(property) && cell.dataset.property !== property;
  }
  for (const row of document.querySelectorAll(".matrix [data-target]")) {
    row.hidden = filtered && !matches.get(row.dataset.target).length;
    for (const cell of row.querySelectorAll(".verdict")) cell.hidden = Boolean(verdict) && !cell.classList.contains(verdict);
  }
  const divider = document.querySelector(".matrix .workarounds");
  if (divider) divider.hidden = !document.querySelector(".matrix .workarounds ~ :not([hidden])");
  document.querySelector(".matrix").hidden = !found.length;
  document.getElementById("clear").hidden = !filtered;

  const total = data.targets.reduce((sum, { trials }) => sum + trials.length, 0);
  document.getElementById("count").textContent = filtered && !found.length ? "Nothing matches these filters."
    : `${filtered ? `${found.length.toLocaleString("en")} of ` : ""}${counted(total, "trial")} on `
      + `${counted(new Set(found.map(({ target }) => target)).size, "target")}.`;
  showMatches(search.trim() || verdict ? found : [], Boolean(property || verdict));
}

function showMatches(found, byCell) {
  const section = document.getElementById("matches");
  section.hidden = !found.length;
  section.querySelector("ul").replaceChildren(...found.slice(0, MOST_MATCHES).map(({ target, trial, names }) => (
    trialItem(target, trial, byCell ? names[0] : null, (finding) => !byCell || names.includes(finding.property),
      `${trial.scenario} on ${target.id}`))));
  section.querySelector(":scope > p").textContent = found.length > MOST_MATCHES
    ? `These are the first ${MOST_MATCHES}. Narrow the filters to see the others.` : "";
}

