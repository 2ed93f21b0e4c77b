// Puts the page together.

/** Cases by their gravest state. */
function drawTotals() {
  const byState = Map.groupBy(cases, (item) => item.cells[gravestBuild(item, judgedBuilds)].state);
  return GRAVITY.filter((state) => byState.has(state)).map((state) =>
    h("div", {}, h("dt", {}, sign(state), " ", STATES[state].word), h("dd", {}, number(byState.get(state).length))),
  );
}

function setUpTheme() {
  const style = document.documentElement.style;
  const isDark = () => (style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches);
  function apply(theme) {
    style.colorScheme = theme;
    remember("theme", theme);
    $("theme").textContent = isDark() ? "Light theme" : "Dark theme";
  }
  $("theme").addEventListener("click", () => apply(isDark() ? "light" : "dark"));
  apply(remembered("theme") ?? "");
}

function setUpNavigation() {
  const dialog = $("case");
  let pressed; // A selection that begins in the case and ends over the backdrop is a click on the dialog too.
  dialog.addEventListener("pointerdown", (event) => (pressed = event.target));
  dialog.addEventListener("click", (event) => event.target === dialog && pressed === dialog && dialog.close());
  dialog.addEventListener("close", leaveCase);
  addEventListener("hashchange", followAddress);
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
followAddress();
