// One case, opened: a build to choose, and everything that the results say of the case on it.

function drawReferences({ upstream = [], fixed_by: fixes = [] }) {
  const pulls = fixes.map((pull) => h("a", { href: document.body.dataset.pulls + pull, rel: "noreferrer" }, `#${pull}`));
  return [
    upstream.length > 0 && [" Upstream: ", joined(upstream.map(link), ", "), "."],
    pulls.length > 0 && [" Fixed by ", joined(pulls, ", "), "."],
  ];
}

function drawCommand(command) {
  const code = h("code", {}, command);
  async function copy() {
    getSelection().selectAllChildren(code);
    try {
      await navigator.clipboard.writeText(command);
      button.textContent = "Copied";
    } catch {
      button.textContent = "Selected"; // A page that is not served securely has no clipboard.
    }
  }
  const button = h("button", { click: copy, "aria-live": "polite" }, "Copy");
  return h("div", { class: "command" }, h("b", {}, "Repeat"), code, button);
}

function drawEntry(item, { state, outcome, check, levels, modes, detail, issue, evidence, repeat }, withGraph) {
  const where = levels && ` at ${levels.includes(",") ? "levels" : "level"} ${levels}`;
  const shown = [
    evidence?.output && drawOutput(evidence.output),
    withGraph && item.graph && drawGraph("Graph", item.graph, item.about, evidence?.output?.name),
    evidence?.optimized && drawGraph("Optimized graph", evidence.optimized, item.about),
  ].filter(Boolean);
  return h(
    "div",
    { class: "entry" },
    h("p", {}, badge(state), " ", state !== outcome && h("b", {}, outcome), " ", h("span", { class: "muted" }, check + where + inModes(modes))),
    detail && h("pre", {}, detail),
    issue && h("p", { class: "issue" }, h("b", {}, `Known issue ${issue[0]}: `), prose(issue[1].reason), drawReferences(issue[1])),
    repeat && drawCommand(repeat),
    shown.length > 0 && h("div", { class: "columns" }, shown),
  );
}

/** The entries of `check` and `mode` come first, since a finding is about those. */
function drawCase(item, build, { check, mode, onBuild }) {
  const body = h("div");
  function show(chosen) {
    const entries = item.cells[chosen].entries.toSorted((a, b) => isAbout(b, check, mode) - isAbout(a, check, mode));
    const ordered = entries.toSorted((a, b) => (a.outcome === "pass") - (b.outcome === "pass"));
    const drawn = ordered.map((entry, n) => drawEntry(item, entry, n === 0));
    body.replaceChildren(...(drawn.length ? drawn : [h("p", { class: "muted" }, "This build has no result for it.")]));
    onBuild(chosen);
  }
  const options = item.cells.map(({ state }, n) => [
    { class: `chip ${state}`, "aria-label": `${data.builds[n]}: ${STATES[state].word}` },
    sign(state),
    " ",
    data.builds[n],
  ]);
  return h(
    "div",
    { class: "case" },
    item.caveats?.map((caveat) => h("p", { class: "caveat" }, sign("not-run"), " ", caveat)),
    h("p", { class: "purpose" }, prose(item.purpose), drawReferences(item)),
    chooser({ class: "chips", "aria-label": "Build" }, options, build, show),
    body,
  );
}
