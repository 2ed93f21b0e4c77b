// Draws a graph from top to bottom, in layers. Constants and attributes are lines in the box of their node.

const CHARACTER = 6.7, LINE = 15, PADDING = 9, GAP_ACROSS = 18, GAP_DOWN = 26;
const LONGEST_LINE = 52, MOST_LINES = 9, MOST_BENDS = 3000;

function makeBox(kind, lines, sources) {
  const kept = lines.length > MOST_LINES ? [...lines.slice(0, MOST_LINES - 1), "…"] : lines;
  const shown = kept.map((line) => (line.length > LONGEST_LINE ? `${line.slice(0, LONGEST_LINE - 1)}…` : line));
  const width = Math.max(...shown.map((line) => line.length)) * CHARACTER + 2 * PADDING + 4;
  const layer = Math.max(-1, ...sources.map((source) => source.layer)) + 1;
  return { kind, lines, shown, sources, layer, width, height: shown.length * LINE + PADDING };
}

function boxesOf(graph, about, wrongOutput) {
  const constants = new Map(Object.entries(graph.constants));
  const makers = new Map();
  const boxes = [];
  const add = (box, names) => {
    boxes.push(box);
    for (const name of names) makers.set(name, box);
  };
  const sources = (names) => [...new Set(names.map((name) => makers.get(name)).filter(Boolean))];
  for (const [name, type] of Object.entries(graph.inputs)) add(makeBox("value", [`${name}: ${type}`], []), [name]);
  for (const node of graph.nodes) {
    const fixed = node.inputs.filter((name) => constants.has(name)).map((name) => `${name}: ${constants.get(name)}`);
    const kind = about.includes(node.op.split(".").at(-1)) ? "op subject" : "op";
    add(makeBox(kind, [node.op, ...(node.attributes ?? []), ...fixed], sources(node.inputs)), node.outputs);
  }
  for (const [name, type] of Object.entries(graph.outputs)) {
    const [kind, mark] = name === wrongOutput ? ["value wrong", "✕ "] : ["value", ""];
    add(makeBox(kind, [`${mark}${name}: ${type}`], sources([name])), []);
  }
  // What has no source stands just above its first reader, and not at the top.
  for (const box of boxes.filter((each) => !each.sources.length)) {
    const readers = boxes.filter((each) => each.sources.includes(box));
    if (readers.length) box.layer = Math.min(...readers.map((reader) => reader.layer)) - 1;
  }
  return boxes;
}

/** An edge that skips layers gets a bend in each, which keeps a lane free for it. Edges of one source share them. */
function bendLongEdges(boxes) {
  const bends = [];
  function reach(source, layer) {
    while (source.layer < layer && (source.bend || bends.length < MOST_BENDS)) {
      if (!source.bend) bends.push((source.bend = { layer: source.layer + 1, sources: [source], width: 0, height: 0 }));
      source = source.bend;
    }
    return source;
  }
  for (const box of boxes) box.sources = box.sources.map((source) => reach(source, box.layer - 1));
  return [...boxes, ...bends];
}

/** Each box goes as near to the mean of its sources as its neighbours allow. */
function place(boxes) {
  const layers = [];
  for (const box of boxes) (layers[box.layer] ??= []).push(box);
  const mean = (values) => values.reduce((sum, value) => sum + value, 0) / (values.length || 1);
  let y = 2;
  for (const layer of layers.filter(Boolean)) {
    for (const box of layer) box.wish = mean(box.sources.map((source) => source.x));
    layer.sort((a, b) => a.wish - b.wish);
    let edge = -Infinity;
    for (const box of layer) {
      box.x = Math.max(box.wish, edge + box.width / 2);
      edge = box.x + box.width / 2 + GAP_ACROSS;
    }
    const drift = mean(layer.map((box) => box.x - box.wish));
    const height = Math.max(...layer.map((box) => box.height));
    for (const box of layer) Object.assign(box, { x: box.x - drift, y, floor: y + height });
    y += height + GAP_DOWN;
  }
  const left = Math.min(...boxes.map((box) => box.x - box.width / 2)) - 2;
  const width = Math.max(...boxes.map((box) => box.x + box.width / 2)) + 2 - left;
  return { left, width, height: y - GAP_DOWN + 2 };
}

function drawEdges(box) {
  return box.sources.toSorted((a, b) => a.x - b.x).map((from, n, all) => {
    const x = box.x + ((n + 1) / (all.length + 1) - 0.5) * box.width;
    const middle = (from.floor + box.y) / 2;
    const head = box.kind ? `m-3.5 -5 l3.5 5 l3.5 -5` : "";
    const d = `M${from.x} ${from.y + from.height} V${from.floor} C${from.x} ${middle} ${x} ${middle - 6} ${x} ${box.y} ${head}`;
    return svg("path", { d });
  });
}

function drawBox({ kind, lines, shown, x, y, width, height }) {
  return svg(
    "g",
    { class: kind, transform: `translate(${x - width / 2} ${y})` },
    svg("title", {}, lines.join("\n")),
    svg("rect", { width, height, rx: kind.startsWith("op") ? 5 : 12 }),
    shown.map((line, n) => svg("text", { x: PADDING + 2, y: LINE * (n + 1) + 1 }, line)),
  );
}

function graphText(graph) {
  const declared = (word, values) => Object.entries(values).map(([name, type]) => `${word} ${name}: ${type}`);
  const nodes = graph.nodes.map(({ op, inputs, outputs, attributes }) => {
    return `${outputs.join(", ")} = ${op}${attributes ? `<${attributes.join(", ")}>` : ""}(${inputs.join(", ")})`;
  });
  const before = [...declared("input", graph.inputs), ...declared("const", graph.constants)];
  return [...before, ...nodes, ...declared("output", graph.outputs)].join("\n");
}

function drawGraph(title, graph, about = [], wrongOutput = undefined) {
  const boxes = bendLongEdges(boxesOf(graph, about, wrongOutput));
  if (!boxes.length) return null;
  const { left, width, height } = place(boxes);
  const size = graph.omitted
    ? `the last ${graph.nodes.length} of ${count(graph.omitted + graph.nodes.length, "node")}`
    : count(graph.nodes.length, "node");
  const drawing = svg(
    "svg",
    { viewBox: `${left} 0 ${width} ${height}`, width, role: "img", "aria-label": `${title}, ${size}` },
    boxes.map(drawEdges),
    boxes.filter((box) => box.kind).map(drawBox),
  );
  drawing.style.minWidth = `${width * 0.75}px`;
  return h(
    "div",
    { class: "graph", style: { "flex-basis": `${Math.max(340, width * 0.85 + 28)}px` } },
    h("h4", {}, title, " ", h("small", {}, size)),
    h("div", { class: "canvas", tabindex: 0, role: "group", "aria-label": title }, drawing),
    lazy({ class: "inline" }, "As text", () => h("pre", {}, graphText(graph))),
  );
}
