// The address holds the view, so that any view can be linked to. The browser's history also holds
// the filters and the reader's place, for Back and for the breadcrumb.
const overview = document.getElementById("overview");
const view = document.getElementById("view");
const reportTitle = document.title;

function viewOf(place) {
  const target = data.targets.find(({ id }) => id === place.get("target"));
  if (!target) return missingView(`target ${place.get("target")}`);
  if (!place.has("scenario")) return targetView(target, place);
  const trial = target.trials.find(({ scenario }) => scenario === place.get("scenario"));
  return trial ? trialView(target, trial) : missingView(`trial ${place.get("scenario")} on ${target.id}`);
}

function shownLinks() {
  return [...(view.hidden ? overview : view).querySelectorAll("a")];
}

function route(event) {
  const place = new URLSearchParams(location.hash.slice(1));
  const saved = history.state ?? {};
  lastFilters = saved.filters ?? lastFilters;
  overview.hidden = place.has("target");
  view.hidden = !overview.hidden;
  view.replaceChildren(...(view.hidden ? [] : viewOf(place).filter(Boolean)));
  if (view.hidden) {
    setFilters(place);
    applyFilters();
  }
  const title = (view.hidden ? overview : view).querySelector("h1");
  document.title = view.hidden ? reportTitle : `${title.textContent} · ${reportTitle}`;
  history.replaceState({ ...saved, filters: lastFilters }, "");
  if (saved.left) {
    shownLinks()[saved.left.link]?.focus({ preventScroll: true });
    scrollTo(0, saved.left.top);
  } else if (view.hidden && Object.values(lastFilters).some(Boolean)) {
    skipToContent();
  } else {
    if (event) title.focus({ preventScroll: true });
    scrollTo(0, 0);
  }
}

function skipToContent() {
  const start = view.hidden ? document.getElementById("matrix") : view.querySelector(".body") ?? view;
  start.tabIndex = -1;
  start.focus({ preventScroll: true });
  start.scrollIntoView();
}

document.addEventListener("click", (event) => {
  const clicked = event.target.closest("a");
  if (clicked?.classList.contains("skip")) {
    event.preventDefault();
    skipToContent();
  } else if (clicked) {
    const left = { top: scrollY, link: shownLinks().indexOf(clicked) };
    history.replaceState({ ...history.state, left }, "");
  }
});
document.getElementById("filters").addEventListener("input", () => {
  applyFilters();
  history.replaceState({ filters: lastFilters }, "", address(lastFilters));
});
document.getElementById("filters").hidden = false;
history.scrollRestoration = "manual";
addEventListener("hashchange", route);
route();
