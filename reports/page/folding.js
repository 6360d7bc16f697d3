const FEWEST_FOLDED = 3;

// Processes that ran side by side and did the same are drawn as one, with the times of the first.
// Store writes do not count, as racers differ in how many they get to make.
function folded(run) {
  const hidden = new Set();
  const merged = new Map();
  for (const [first, ...others] of likeProcesses(run)) {
    const lane = `${first.name} ×${others.length + 1}`;
    for (const event of first.events) merged.set(event, { ...event, process: lane });
    first.steps.forEach((event, index) => {
      const alike = [event, ...others.map(({ steps }) => steps[index])];
      const differ = alike.some(({ text }) => text !== event.text);
      Object.assign(merged.get(event), {
        seqs: alike.flatMap(({ seqs }) => seqs),
        properties: [...new Set(alike.flatMap(({ properties }) => properties))],
        text: differ ? `${event.text} (the others' keys differ)` : event.text,
      });
    });
    for (const { events } of others) events.forEach((event) => hidden.add(event));
  }
  return run.filter((event) => !hidden.has(event)).map((event) => merged.get(event) ?? event);
}

function likeProcesses(run) {
  const processes = new Map();
  let batch = 0;
  run.forEach((event, row) => {
    // Racers are all started before any of them does a thing.
    if (event.kind !== "spawn" || run[row - 1]?.kind !== "spawn") batch += 1;
    if (!event.process) return;
    if (!processes.has(event.process)) {
      processes.set(event.process, { name: event.process, batch, events: [], steps: [] });
    }
    const { events, steps } = processes.get(event.process);
    events.push(event);
    if (event.kind !== "write" || event.properties.length) steps.push(event);
  });
  const groups = new Map();
  for (const process of processes.values()) {
    const deeds = process.steps.map(({ kind, text, fate }) => [kind, kind === "request" ? fate : text]);
    const key = JSON.stringify([process.batch, deeds]);
    groups.set(key, [...(groups.get(key) ?? []), process]);
  }
  return [...groups.values()].filter((group) => group.length >= FEWEST_FOLDED);
}

