// The matrix of family by build, its filters, and the list of the cases that they leave.

const MOST_FAMILIES = 60;
const isCrowded = data.builds.length > 12; // A cell then has room for its gravest state alone.
const families = [...new Set(cases.map((item) => item.family))].sort();
const wantedStates = new Set();
const isWanted = (cell) => !wantedStates.size || wantedStates.has(cell.state);

function tally(items, build) {
  const states = new Map();
  let ran = 0;
  for (const item of items) {
    const cell = item.cells[build];
    if (!cell.entries.length || !isWanted(cell)) continue;
    states.set(cell.state, (states.get(cell.state) ?? 0) + 1);
    ran += cell.ran;
  }
  return { states, ran };
}

function drawMatrixCell(family, items, build) {
  const { states, ran } = tally(items, build);
  const present = GRAVITY.filter((state) => states.has(state));
  const state = present[0] ?? "none";
  const parts = present.map((each) => `${states.get(each)} ${STATES[each].word}`);
  const label = `${family || "All"} on ${data.builds[build]}: ${[...parts, `${ran} really ran`].join(", ")}`;
  const counts = present
    .filter((each) => each !== "pass")
    .map((each) => h("span", { class: each }, `${STATES[each].sign}\u2009${states.get(each)}`));
  const button = h(
    "button",
    {
      class: state,
      title: label,
      "aria-label": label,
      "data-family": family,
      "data-build": build,
      style: { "--share": Math.sqrt((states.get(state) ?? 0) / (items.length || 1)) },
    },
    h("b", {}, counts.length ? counts.slice(0, isCrowded ? 1 : undefined) : STATES[state].sign),
    h("small", {}, String(ran)),
  );
  return h("td", {}, button);
}

const isChosen = ({ dataset }) => dataset.family === $("family").value && dataset.build === $("build").value;

function chooseCell(event) {
  const button = event.target.closest("button");
  if (!button) return;
  const { family = "", build = "" } = isChosen(button) ? {} : button.dataset;
  $("family").value = family;
  $("build").value = build;
  refresh({ keepMatrix: true });
}

function drawMatrix(found) {
  const groups = [...Map.groupBy(found, (item) => item.family)].sort(([a], [b]) => (a < b ? -1 : 1));
  const shown = groups.length > 1 ? [...groups.slice(0, MOST_FAMILIES), ["", found]] : groups;
  const rows = shown.map(([family, items]) =>
    h(
      "tr",
      {},
      h("th", { scope: "row" }, h("span", { class: "name" }, family || "All"), " ", h("small", {}, number(items.length))),
      everyBuild.map((build) => drawMatrixCell(family, items, build)),
    ),
  );
  const head = h("tr", {}, h("th", {}, "Family"), data.builds.map((name) => h("th", { scope: "col" }, h("span", {}, name))));
  const kind = isCrowded ? "matrix upright" : "matrix";
  const table = h("table", { class: kind, click: chooseCell }, h("thead", {}, head), h("tbody", {}, rows));
  const hidden = groups.length - MOST_FAMILIES;
  return h(
    "div",
    { class: "card scroll" },
    roving(table, data.builds.length),
    hidden > 0 && h("p", { class: "muted" }, `${number(hidden)} more families count in All. Search for one to see its row.`),
  );
}

function drawCaseRow({ item, build }, builds) {
  const { state } = item.cells[build];
  const strip = builds.length > 1 && builds.map((each) => sign(item.cells[each].state));
  const gist = h("span", { class: "gist muted" }, prose(item.cells[build].entries[0]?.detail || item.purpose));
  const parts = [badge(state), h("span", { class: "name" }, item.name), gist, h("span", { class: "strip" }, strip)];
  return h("li", {}, h("button", { click: () => openCase(item, build) }, parts));
}

/** The search and the states narrow the matrix. The family and the build choose within it, for the list.
 *  A case is listed under its gravest state, as the totals count it. */
function refresh({ keepMatrix = false } = {}) {
  const words = searchWords($("search").value);
  const found = cases.filter((item) => (!words.length || hasWords(searchText(item), words)) && item.cells.some(isWanted));
  if (!keepMatrix) $("grid").replaceChildren(found.length ? drawMatrix(found) : "");
  for (const button of $("grid").querySelectorAll("button")) button.setAttribute("aria-pressed", isChosen(button));

  const [family, build] = [$("family").value, $("build").value];
  remember("filters", { search: $("search").value, family, build, states: [...wantedStates] });
  const builds = build ? [Number(build)] : everyBuild;
  const listed = found
    .map((item) => ({ item, build: gravestBuild(item, build ? builds : judgedBuilds) }))
    .filter(({ item, build }) => item.cells[build].entries.length && isWanted(item.cells[build]) && (!family || item.family === family));
  const gravity = (row) => GRAVITY.indexOf(row.item.cells[row.build].state);
  listed.sort((a, b) => gravity(a) - gravity(b));
  const list = h("ul", { class: "card plain rows" });
  $("cases").replaceChildren(list, paged(list, listed, (row) => drawCaseRow(row, builds), 12));
  const scope = `${family && ` of ${family}`}${build && ` on ${data.builds[build]}`}`;
  $("found").textContent = listed.length ? count(listed.length, "case") + scope : `No case${scope} matches`;
}

function drawStateFilter(state) {
  function toggle() {
    if (!wantedStates.delete(state)) wantedStates.add(state);
    button.setAttribute("aria-pressed", wantedStates.has(state));
    refresh();
  }
  const button = h("button", { class: `chip ${state}`, "aria-pressed": wantedStates.has(state), click: toggle }, sign(state), " ", STATES[state].word);
  return button;
}

function clearFilters() {
  for (const id of ["search", "family", "build"]) $(id).value = "";
  for (const button of $("states").children) button.setAttribute("aria-pressed", false);
  wantedStates.clear();
  refresh();
}

function setUpMatrix() {
  const present = new Set(cells.filter((cell) => cell.entries.length).map((cell) => cell.state));
  const filters = remembered("filters") ?? { states: [] };
  for (const state of filters.states) if (present.has(state)) wantedStates.add(state);
  $("states").append(...GRAVITY.filter((state) => present.has(state)).map(drawStateFilter));
  fill($("family"), {}, families.map((family) => h("option", { value: family }, family)));
  fill($("build"), {}, data.builds.map((name, build) => h("option", { value: build }, name)));
  for (const id of ["search", "family", "build"]) $(id).value = filters[id] ?? "";
  for (const id of ["family", "build"]) $(id).selectedIndex = Math.max(0, $(id).selectedIndex);
  for (const id of ["family", "build"]) $(id).addEventListener("change", () => refresh({ keepMatrix: true }));
  $("search").addEventListener("input", () => refresh());
  $("reset").addEventListener("click", clearFilters);
  refresh();
}
