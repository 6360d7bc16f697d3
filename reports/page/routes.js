// The address holds the view, so that any view can be linked to. The browser's history also holds
// the filters and the reader's place, for Back, a reload and the breadcrumb.
const overview = document.getElementById("overview");
const view = document.getElementById("view");
const filterBar = document.getElementById("filters");
const reportTitle = document.title;
const SAVE_AFTER_MS = 150;
let pendingSave;

function viewOf(place) {
  if (place.has("compare")) return data.targets.length ? compareView(place) : missingView("targets");
  if (place.has("about")) {
    const framework = frameworkOf(place.get("about"));
    return framework ? frameworkView(framework) : missingView(`framework ${place.get("about")}`);
  }
  const target = targetOf(place.get("target"));
  if (!target) return missingView(`target ${place.get("target")}`);
  if (place.has("scenario")) {
    const trial = target.trials.find(({ scenario }) => scenario === place.get("scenario"));
    return trial ? trialView(target, trial) : missingView(`trial ${place.get("scenario")} on ${target.id}`);
  }
  const question = data.questions.findIndex(({ harm }) => harm === place.get("question"));
  return question < 0 ? targetView(target, place) : questionView(target, question);
}

function shown(selector) {
  return [...(view.hidden ? overview : view).querySelectorAll(selector)];
}

function route(event) {
  clearTimeout(pendingSave);
  const place = new URLSearchParams(location.hash.slice(1));
  const saved = history.state ?? {};
  lastFilters = saved.filters ?? lastFilters;
  overview.hidden = ["target", "about", "compare"].some((name) => place.has(name));
  view.hidden = !overview.hidden;
  view.replaceChildren(...(view.hidden ? [] : viewOf(place).filter(Boolean)));
  if (view.hidden && filterBar) {
    setFilters(place);
    applyFilters();
  }
  const [title] = shown("h1");
  document.title = view.hidden ? reportTitle : `${title.textContent} · ${reportTitle}`;
  history.replaceState({ ...saved, filters: lastFilters }, "");
  if (saved.left) {
    shown("details").forEach((fold, index) => {
      fold.open = saved.left.open[index] ?? fold.open;
      // A timeline is drawn when it opens, and must be there before the page can scroll to it.
      fold.dispatchEvent(new Event("toggle"));
    });
    shown("a")[saved.left.link]?.focus({ preventScroll: true });
    scrollTo(0, saved.left.top);
  } else if (view.hidden && Object.values(lastFilters).some(Boolean)) {
    skipTo(document.getElementById("matrix"));
  } else {
    if (event) title.focus({ preventScroll: true });
    scrollTo(0, 0);
  }
}

function savePlace(clicked = document.activeElement) {
  clearTimeout(pendingSave);
  const left = { top: scrollY, link: shown("a").indexOf(clicked), open: shown("details").map(({ open }) => open) };
  history.replaceState({ ...history.state, left }, "");
}

function skipTo(start) {
  start.tabIndex = -1;
  start.focus({ preventScroll: true });
  start.scrollIntoView();
}

function filtersChanged() {
  applyFilters();
  history.replaceState({ filters: lastFilters }, "", address(lastFilters));
  savePlace();
}

document.addEventListener("click", (event) => {
  const clicked = event.target.closest("a");
  const within = clicked?.matches(".skip, .jump");
  if (within) {
    event.preventDefault();
    skipTo(view.hidden ? document.querySelector(clicked.hash) : view.querySelector(".body") ?? view);
  } else if (clicked) {
    savePlace(clicked);
  }
});
// Browsers limit how often a page may write to the history.
for (const name of ["scroll", "toggle"]) {
  document.addEventListener(name, () => {
    clearTimeout(pendingSave);
    pendingSave = setTimeout(() => savePlace(), SAVE_AFTER_MS);
  }, true);
}
if (filterBar) {
  filterBar.hidden = false;
  filterBar.addEventListener("input", filtersChanged);
  document.getElementById("clear").addEventListener("click", () => {
    setFilters(new URLSearchParams());
    filtersChanged();
    controls[0].focus();
  });
}
for (const list of document.querySelectorAll("[data-causes-of]")) {
  const target = targetOf(list.dataset.causesOf);
  list.append(...causeCards(target.causes.map((cause) => [[target, cause]])));
}
history.scrollRestoration = "manual";
addEventListener("hashchange", route);
route();
