"use strict";
const data = JSON.parse(document.getElementById("data").textContent);
// The overview's filters, kept while another view is open.
let lastFilters = {};

// Strings among the children become text nodes: the page never parses data as markup.
function el(tagAndClasses, attributes, ...children) {
  const [tag, ...classes] = tagAndClasses.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  for (const child of children.flat(Infinity)) {
    if (child || child === 0) element.append(child);
  }
  return element;
}

function address(place) {
  const given = Object.entries(place).filter(([, value]) => value);
  return "#" + new URLSearchParams(given).toString().replaceAll("%2F", "/");
}

function link(place, text) {
  return el("a", { href: address(place) }, text);
}

function verdictChip(verdict, text = verdict) {
  return el(`span.verdict.${verdict}`, { title: `${verdict}: ${data.meanings[verdict]}` }, text);
}

function card(title, ...children) {
  return el("section.card", {}, el("h2", {}, title), children);
}

function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

function capital(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

function heading(text) {
  return el("h1", { tabindex: -1 }, text);
}

function breadcrumbs(...links) {
  const overview = link(lastFilters, "Overview");
  return el("nav", { "aria-label": "Breadcrumbs" }, joined([overview, ...links], " / "));
}

// What stands in backticks is set as code.
function prose(text) {
  return text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? el("code", {}, part) : part));
}

function copyButton(block, label) {
  const button = el("button", { type: "button", "aria-live": "polite", title: `Copy ${label}` }, "Copy");
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(block.textContent);
      button.textContent = "Copied";
    } catch {
      const folded = block.closest("details");
      if (folded) folded.open = true;
      getSelection().selectAllChildren(block);
      button.textContent = "Selected: copy it now";
    }
  });
  return button;
}

function commandBlock(command) {
  const block = el("pre", {}, command);
  return el("div.command", {}, block, copyButton(block, "the command"));
}

function targetOf(id) {
  return data.targets.find((target) => target.id === id);
}

function frameworkOf(id) {
  return data.frameworks.find((framework) => framework.id === id);
}

function targetLink(target) {
  return [link({ target: target.id }, target.id), target.published && [" ", el("small.published", {}, "published")]];
}

// A published trial has no timeline to link to.
function trialLink(target, scenario, text = scenario) {
  return target.published ? el("span", {}, text) : link({ target: target.id, scenario }, text);
}

function answerLink(target, index) {
  const { kind, headline, asked } = target.answers[index];
  const href = address({ target: target.id, question: data.questions[index].harm });
  return el(`a.answer.${kind}`, { href }, el("b", {}, headline), kind !== "yes" && el("small", {}, asked));
}

function causeOf(target, id) {
  return target.causes.find((cause) => cause.id === id);
}

function joined(items, separator) {
  return items.flatMap((item, index) => (index ? [separator, item] : [item]));
}

