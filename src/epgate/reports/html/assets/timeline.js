// Each bug's life over the releases of a lane. lives.py makes the marks, one for each release.

const SPELLS = { x: ["fails", "fails"], ".": ["passes", "passes"], "?": ["untold", "not run, or fails otherwise"] };

function drawLife(life, names) {
  const spells = [...life.marks.matchAll(/x+|\.+|\?+/g)].map(({ 0: spell, index }) => {
    const [kind, words] = SPELLS[spell[0]];
    const title = `${[...new Set([names[index], names[index + spell.length - 1]])].join(" to ")}: ${words}`;
    return h("i", { class: kind, title, style: { "grid-column": `span ${spell.length}` } });
  });
  const state = life.known ? "known" : "regression";
  const summary = [
    h(
      "span",
      { class: "label" },
      h("span", { title: life.title }, sign(state), " ", h("b", {}, life.title)),
      h("span", { class: "muted small", title: life.story }, `${count(life.members.length, "case")}${inModes(life.modes)}, ${life.story}`),
    ),
    h("span", { class: `track ${state}`, "aria-hidden": true }, spells),
  ];
  return lazy({ class: "life" }, summary, () => drawMembers(life));
}

function drawTimeline({ lane, builds, lives }) {
  const names = builds.map((build) => data.builds[build]);
  const body = h("div");
  const textOf = (life) => [life.title, life.story, life.issue.reason].join("\n").toLowerCase();
  function show(query) {
    const words = searchWords(query);
    const matches = (life) => life.members.some(([n]) => hasWords(`${textOf(life)}\n${searchText(cases[n])}`, words));
    const found = words.length ? lives.filter(matches) : lives;
    const releases = h("span", { class: `track${names.length > 8 ? " upright" : ""}` }, names.map((name) => h("span", {}, name)));
    const axis = h("div", { class: "axis" }, h("b", {}, `${count(found.length, "bug")} on ${lane}`), releases);
    const list = h("div", { class: "lives", style: { "--releases": names.length } }, axis);
    body.replaceChildren(h("div", { class: "card wide" }, list), paged(list, found, (life) => drawLife(life, names), 20));
  }
  show("");
  const label = `Search the bugs of ${lane}`;
  const search = h("input", { type: "search", autocomplete: "off", placeholder: label, "aria-label": label, input: () => show(search.value) });
  const key = Object.values(SPELLS).map(([kind, words]) =>
    h("span", { class: "key muted small" }, h("span", { class: "track known" }, h("i", { class: kind })), words),
  );
  return h("div", {}, h("div", { class: "filters" }, search, key), body);
}
