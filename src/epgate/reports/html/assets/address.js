// What outlives a reload and Back: the open case in the address, and the filters and the theme in the tab's storage.
// A sandboxed frame may use neither, and the report works without.

function unlessForbidden(act) {
  try {
    return act();
  } catch {
    return undefined;
  }
}

const storageKey = (name) => `epgate ${location.pathname} ${name}`;
const remember = (name, value) => unlessForbidden(() => sessionStorage.setItem(storageKey(name), JSON.stringify(value)));
const remembered = (name) => unlessForbidden(() => JSON.parse(sessionStorage.getItem(storageKey(name)))) ?? undefined;

const addressOf = (item, build) => `#${new URLSearchParams({ case: item.name, build: data.builds[build] })}`;
const withoutFragment = () => location.href.split("#")[0];

/** Opening a case is a step in the history, so that Back closes it. */
function openCase(item, build = gravestBuild(item)) {
  unlessForbidden(() => history.pushState({ isOpenedHere: true }, "", withoutFragment() + addressOf(item, build)));
  showCase(item, build);
}

function showCase(item, build, notice = undefined) {
  const follow = (chosen) => unlessForbidden(() => history.replaceState(history.state, "", withoutFragment() + addressOf(item, chosen)));
  showDialog(item.name, notice && h("p", { class: "issue" }, notice), drawCase(item, build, { onBuild: follow }));
}

function showDialog(title, ...content) {
  const dialog = $("case");
  const close = h("button", { click: () => dialog.close() }, "Close");
  dialog.replaceChildren(h("div", {}, h("header", {}, h("h2", { id: "case-name", class: "name" }, title), close), content));
  if (!dialog.open) dialog.showModal();
}

const caseOfAddress = () => new URLSearchParams(location.hash.slice(1));

function followAddress() {
  const wanted = caseOfAddress();
  if (!wanted.has("case")) return $("case").close();
  const item = casesByName.get(wanted.get("case"));
  if (!item) return showDialog(wanted.get("case"), h("p", {}, "This report has no such case. The link may be of another report."));
  const build = data.builds.indexOf(wanted.get("build"));
  const notice = build < 0 && wanted.has("build") && `This report has no build ${wanted.get("build")}, so it shows another.`;
  showCase(item, build < 0 ? gravestBuild(item) : build, notice);
}

function leaveCase() {
  if ($("case").open || !caseOfAddress().has("case")) return;
  if (history.state?.isOpenedHere) history.back();
  else unlessForbidden(() => history.replaceState(null, "", withoutFragment()));
}
