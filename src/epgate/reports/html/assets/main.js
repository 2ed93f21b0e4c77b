// Puts the page together.

/** Cases by their gravest state: on the candidate in a comparison, and else on any build. */
function drawTotals() {
  const builds = isComparison ? everyBuild.slice(-1) : everyBuild;
  const byState = Map.groupBy(cases, (item) => item.cells[gravestBuild(item, builds)].state);
  return GRAVITY.filter((state) => byState.has(state)).map((state) =>
    h("div", {}, h("dt", {}, sign(state), " ", STATES[state].word), h("dd", {}, number(byState.get(state).length))),
  );
}

function setUpTheme() {
  let isDark = matchMedia("(prefers-color-scheme: dark)").matches;
  const label = () => ($("theme").textContent = isDark ? "Light theme" : "Dark theme");
  $("theme").addEventListener("click", () => {
    isDark = !isDark;
    document.documentElement.style.colorScheme = isDark ? "dark" : "light";
    label();
  });
  label();
}

function setUpNavigation() {
  const dialog = $("case");
  dialog.addEventListener("click", (event) => event.target === dialog && dialog.close());
  dialog.addEventListener("close", () => dialog.open || setAddress(""));
  addEventListener("hashchange", openCaseOfAddress);
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target.matches("input, select") || dialog.open) return;
    event.preventDefault();
    $("search").focus();
  });
  for (const button of document.querySelectorAll("[data-case]")) {
    const item = casesByName.get(button.dataset.case);
    if (item) button.addEventListener("click", () => openCase(item));
    else button.disabled = true;
  }
}

$("totals").append(...drawTotals());
document.querySelectorAll("[data-findings]").forEach(drawFindings);
setUpMatrix();
$("timeline")?.append(...data.timelines.map(drawTimeline));
setUpTheme();
setUpNavigation();
$("unscripted").remove();
document.body.classList.add("ready");
openCaseOfAddress();
