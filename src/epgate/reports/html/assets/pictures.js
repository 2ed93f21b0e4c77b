// Shows a wrong output: its planes, how its errors spread along each axis, and its worst values.
// tensors/picture.py says what the bytes mean. Both ramps rise in lightness, so they read in grey too.

const PICTURE_SIDE = 168;
const VALUE_RAMP = [[20, 28, 64], [38, 98, 142], [62, 170, 160], [236, 246, 200]];
const ERROR_RAMP = [[214, 72, 60], [250, 160, 50], [255, 244, 190]];
const NOT_FINITE = { 253: "N", 254: "−", 255: "+" };

function shade(ramp, share) {
  const at = Math.min(share * (ramp.length - 1), ramp.length - 1.001);
  const [from, to] = ramp.slice(Math.floor(at));
  return `rgb(${from.map((channel, n) => Math.round(channel + (to[n] - channel) * (at % 1)))})`;
}

// Each gives a pixel's colour, its sign and the sign's colour.
const valueLook = (byte) => (byte in NOT_FINITE ? ["#ff7ad9", NOT_FINITE[byte], "#000"] : [shade(VALUE_RAMP, byte / 252)]);
const errorLook = (byte) =>
  byte > 1 ? [shade(ERROR_RAMP, (byte - 2) / 253), "×", "#000"] : byte ? ["#4b5263", "·", "#fff"] : ["#151922"];

const bytesOf = (plane) => Uint8Array.from(atob(plane.pixels), (character) => character.charCodeAt(0));

function drawPlane(caption, plane, look) {
  const bytes = bytesOf(plane);
  const rows = bytes.length / plane.width;
  const across = Math.min(42, PICTURE_SIDE / Math.max(rows, plane.width));
  const down = Math.max(across, 24 / rows);
  const [width, height] = [Math.max(across * plane.width, 24), down * rows];
  const [dx, dy] = [Math.ceil((2 * width) / plane.width), Math.ceil(2 * down)];
  const style = { width: `${width}px`, "aspect-ratio": `${width} / ${height}` };
  const canvas = h("canvas", { width: dx * plane.width, height: dy * rows, role: "img", "aria-label": caption, style });
  const pen = canvas.getContext("2d");
  Object.assign(pen, { font: `${Math.min(dx, dy, 36) * 0.8}px sans-serif`, textAlign: "center", textBaseline: "middle" });
  bytes.forEach((byte, n) => {
    const [x, y] = [(n % plane.width) * dx, Math.floor(n / plane.width) * dy];
    const [colour, mark, ink] = look(byte);
    pen.fillStyle = colour;
    pen.fillRect(x, y, dx, dy);
    if (!mark || Math.min(dx, dy) < 12) return;
    pen.fillStyle = ink;
    pen.fillText(mark, x + dx / 2, y + dy / 2 + 1);
  });
  return h("figure", {}, h("figcaption", {}, caption), canvas);
}

function drawPicture({ name, picture }) {
  const { at, low, high, golden, actual, difference } = picture;
  const notes = [
    `${name}[${at.map((index) => index ?? ":").join(", ")}], from ${low} (dark) to ${high} (light).`,
    [golden, actual].some((plane) => bytesOf(plane).some((byte) => byte in NOT_FINITE)) && "Pink N, + and − are NaN and ±inf.",
    difference && "Difference: black is right, and a lighter × is a larger error.",
    difference && bytesOf(difference).includes(1) && "Grey · is wrong in another plane.",
    golden.step.some((step) => step > 1) && `A pixel is the ${difference ? "worst" : "first"} of ${golden.step.join(" × ")} values.`,
  ];
  const planes = [
    drawPlane("Golden", golden, valueLook),
    drawPlane("Actual", actual, valueLook),
    difference && drawPlane("Difference", difference, errorLook),
  ];
  return [h("div", { class: "planes" }, planes), h("p", { class: "muted small" }, notes.filter(Boolean).join(" "))];
}

function drawSpread({ size, step, wrong }, axis) {
  if (size < 2) return null;
  const most = Math.max(...wrong);
  const span = (from, to = from) => [...new Set([from * step, Math.min(size, (to + 1) * step) - 1])].join("–");
  const bars = wrong.map((n, bin) =>
    h("i", { title: `${span(bin)}: ${number(n)} wrong`, style: { height: n ? `${20 + (80 * n) / most}%` : "0" } }),
  );
  const where = `at ${span(wrong.findIndex(Boolean), wrong.findLastIndex(Boolean))}`;
  return h("div", { class: "spread" }, h("span", {}, `axis ${axis}`), h("div", {}, bars), h("span", {}, where));
}

function drawWorst(worst) {
  const gap = (value) => {
    const isExact = [value.actual, value.golden].every((text) => /^-?\d+$/.test(text));
    const by = isExact ? Number(BigInt(value.actual) - BigInt(value.golden)) : value.actual - value.golden;
    return Number.isFinite(by) ? String(Number(by.toPrecision(3))) : "";
  };
  const row = (tag, texts) => h("tr", {}, texts.map((text) => h(tag, {}, text)));
  return h(
    "table",
    { class: "worst" },
    h("thead", {}, row("th", ["Index", "Golden", "Actual", "Off by"])),
    h("tbody", {}, worst.map((value) => row("td", [`[${value.index.join(", ")}]`, value.golden, value.actual, gap(value)]))),
  );
}

function drawOutput(output) {
  const shapes = output.actual === output.golden ? output.golden : `${output.actual}, expected ${output.golden}`;
  const spreads = (output.spreads ?? []).map(drawSpread).filter(Boolean);
  return h(
    "div",
    { class: "output" },
    h("h4", {}, "Output ", h("code", {}, output.name), " ", h("small", {}, shapes)),
    output.picture && drawPicture(output),
    h(
      "div",
      { class: "columns tight" },
      output.worst && h("div", { class: "scroll" }, h("h4", {}, "Worst values"), drawWorst(output.worst)),
      spreads.length > 0 && h("div", {}, h("h4", {}, "Wrong values by axis"), spreads),
    ),
  );
}
