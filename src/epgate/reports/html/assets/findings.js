// The lists of findings. Each opens to its cases, and shows one of them in full.

function buildsText(builds) {
  const names = builds.map((build) => data.builds[build]);
  return names.length > 3 ? `${names.length} builds, ${names[0]} to ${names.at(-1)}` : names.join(", ");
}

function drawMembers({ issue, members }) {
  const body = h("div");
  function show(n) {
    const [number, build, check, mode] = members[n];
    const link = h("a", { class: "small" }, "Link to this case");
    const onBuild = (chosen) => (link.href = addressOf(cases[number], chosen));
    body.replaceChildren(drawCase(cases[number], build, { check, mode, onBuild }), h("p", {}, link));
  }
  const options = members.map(([item]) => [{ class: "chip name" }, cases[item].name]);
  const [item, build] = members[0];
  const isSaidBelow = cases[item].cells[build].entries.some((entry) => entry.issue?.[1].reason === issue.reason);
  return h(
    "div",
    { class: "members" },
    issue.reason && !isSaidBelow && h("p", { class: "issue" }, prose(issue.reason), drawReferences(issue)),
    chooser({ class: "chips cases", "aria-label": "Case" }, options, 0, show),
    body,
  );
}

function drawFinding(group, state, open) {
  const [item, build, check, mode] = group.members[0];
  const example = cases[item].cells[build].entries.find((entry) => isAbout(entry, check, mode) && entry.outcome !== "pass");
  const summary = [
    sign(state),
    h("b", { class: "name" }, group.title),
    h("span", { class: "muted" }, `${count(group.members.length, "case")}${state === "fixed" ? ", not passing" : ""} on ${buildsText(group.builds)}${inModes(group.modes)}`),
    h("span", { class: "gist muted" }, prose(group.issue.reason || example?.detail)),
  ];
  return lazy({ class: "finding" }, summary, () => drawMembers(group), open);
}

function drawFindings(section) {
  const state = section.dataset.findings;
  const list = h("div", { class: "card" });
  const draw = (group, n) => drawFinding(group, state, n === 0 && state === "regression");
  section.append(list, paged(list, data.sections[section.id], draw, state === "regression" ? 20 : 8));
}
