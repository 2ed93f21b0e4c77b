// Unpacks what payload.py wrote.
//
// grid[case][build] is a number in `cells`. A cell is [really ran, ...entries]. An entry is [state, outcome, check,
// levels, modes, detail, issue, evidence, ...words of the command]: numbers in `texts`, but for the issue and the
// evidence, which are numbers in their own lists, or -1.

function inflated(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length).map((_, at) => text.charCodeAt(at));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

const written = JSON.parse($("data").textContent);
const data = typeof written === "string" ? await inflated(written) : written;
const isComparison = document.body.dataset.kind === "compare";

// The gravest first. Every state has a sign and a word as well as a colour.
const STATES = {
  regression: { sign: "✕", word: isComparison ? "broken" : "regression" },
  invalid: { sign: "?", word: "unreadable" },
  accepted: { sign: "◆", word: "accepted" },
  stale: { sign: "↺", word: "no longer fails" },
  fixed: { sign: "↑", word: "fixed" },
  known: { sign: "▲", word: isComparison ? "failing" : "known failure" },
  "not-run": { sign: "–", word: "not run" },
  pass: { sign: "✓", word: "pass" },
  none: { sign: "·", word: "no result" },
};
const GRAVITY = Object.keys(STATES);
const graver = (a, b) => (GRAVITY.indexOf(a) <= GRAVITY.indexOf(b) ? a : b);

const sign = (state) => h("span", { class: `sign ${state}`, "aria-hidden": true }, STATES[state].sign);
const badge = (state) => h("span", { class: `badge ${state}` }, sign(state), " ", STATES[state].word);

function unpackEntry([state, outcome, check, levels, modes, detail, issue, evidence, ...words]) {
  const { texts } = data;
  return {
    state: texts[state],
    outcome: texts[outcome],
    check: texts[check],
    levels: texts[levels],
    modes: texts[modes] ? texts[modes].split(", ") : [],
    detail: texts[detail],
    issue: data.issues[issue],
    evidence: data.evidence[evidence],
    repeat: words.map((word) => texts[word]).join(" "),
  };
}

const inModes = (modes) => (modes.length ? ` in the ${modes.length > 1 ? "modes" : "mode"} ${modes.join(", ")}` : "");
const isAbout = (entry, check, mode) => entry.check === check && (!mode || entry.modes.includes(mode));

const cells = data.cells.map(([ran, ...packed]) => {
  const entries = packed.map(unpackEntry).sort((a, b) => GRAVITY.indexOf(a.state) - GRAVITY.indexOf(b.state));
  return { ran, entries, state: entries[0]?.state ?? "none" };
});

const cases = data.cases.map((record, n) => ({
  ...record,
  family: record.name.slice(0, Math.max(0, record.name.lastIndexOf("/"))) || "(no family)",
  cells: (data.grid[n] ?? []).map((cell) => cells[cell]),
}));
const casesByName = new Map(cases.map((item) => [item.name, item]));
const everyBuild = data.builds.map((_, build) => build);
/** Those that the verdict is about: the candidate of a comparison, and else all. */
const judgedBuilds = isComparison ? everyBuild.slice(-1) : everyBuild;

/** Of these builds, the last on which the case is at its gravest. */
function gravestBuild(item, builds = everyBuild) {
  return builds.reduce((a, b) => (graver(item.cells[b].state, item.cells[a].state) === item.cells[b].state ? b : a));
}

function searchText(item) {
  const said = () => item.cells.flatMap((cell) => cell.entries.flatMap((e) => [e.outcome, e.detail, e.issue?.[0], e.issue?.[1].reason, ...(e.state === "pass" ? [] : e.modes)]));
  const about = [item.name, item.purpose, item.about, item.upstream, item.fixed_by?.map((pull) => `#${pull}`)];
  return (item.searchText ??= [...about, ...new Set(said())].join("\n").toLowerCase());
}

const searchWords = (query) => query.toLowerCase().split(/\s+/).filter(Boolean);
const hasWords = (text, words) => words.every((word) => text.includes(word));
