function frameworkView(framework) {
  const setUps = data.targets.filter((target) => target.framework === framework.id);
  const causes = framework.causes.map(({ id, affects }) => (
    affects.map(targetOf).map((target) => [target, causeOf(target, id)])));
  const roles = new Map(framework.isOurs ? [] : [[framework.best, "Best set-up"], [framework.asItComes, "As it comes"]]);
  const shown = framework.isOurs ? setUps : [...roles.keys()].reverse().map(targetOf);
  const others = setUps.filter((target) => !shown.includes(target));
  const list = (targets) => targets.map((target) => setUpItem(target, roles.get(target.id)));
  return [
    breadcrumbs(),
    heading(framework.name),
    el("section.card", {},
      el("div.set-up.titles", { "aria-hidden": true }, el("div", {}), data.questions.map(({ text }) => el("div", {}, text))),
      list(shown),
      others.length > 0 && el("details.more", {}, el("summary", {}, counted(others.length, "more set-up")), list(others)),
      shown.length === 2 && el("p", {}, link({ compare: shown[0].id, with: shown[1].id }, "Compare these two"))),
    el("div.body", {},
      el("h2", {}, causes.length ? `${counted(causes.length, "cause")}, worst first` : "No violation was found"),
      causeCards(causes, { naming: true })),
  ];
}

function setUpItem(target, role) {
  return el("div.set-up", {},
    el("div", {},
      role && el("b", {}, `${role}: `), link({ target: target.id }, target.id),
      el("small", {}, prose(target.inWords)),
      target.userMust.map((duty) => el("small", {}, "You must: ", prose(duty))),
      target.caveat ? el("small.caveat", {}, capital(target.caveat)) : el("small", {}, target.versions[0]?.join(" "))),
    data.questions.map(({ text }, index) => el("div", { "data-question": text }, answerLink(target, index))));
}
