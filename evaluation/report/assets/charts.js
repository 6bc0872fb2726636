// Draws a Chart of evaluation/summary/blocks.py with Plot.

const heightOf = ({ sideways, points }) => (sideways ? 110 + 38 * points.length : 300);

function axisOf({ label, domain, log, ticks }, room) {
  const names = new Map(ticks);
  const scale = { label: label || null, domain, type: log ? "log" : "linear", tickSize: 0 };
  if (!names.size) return { ...scale, ticks: 5, tickFormat: log ? "~g" : d3.format(",~g") };
  return { ...scale, ticks: [...names.keys()], tickFormat: (place) => shortened(names.get(place), room) };
}

function plotOf({ x, y, points, curve, sideways, rules }, width) {
  const colour = (point) => (point.harness === null ? "var(--accent)" : colourOf(point.harness));
  const symbol = (point) => (point.harness === null ? "circle" : shapeOf(point.harness));
  const styled = (...styles) => points.filter((point) => styles.includes(point.style));
  const at = { x: "x", y: "y" };
  const dashed = { stroke: "var(--muted)", strokeDasharray: "3 4" };
  const [low, high] = [(point) => point.ci[0], (point) => point.ci[1]];
  const whisker = { stroke: colour, strokeOpacity: 0.45, strokeWidth: 2.5 };
  const ranged = points.filter((point) => point.ci);
  const rule = sideways ? Plot.ruleX : Plot.ruleY;
  const label = sideways ? { frameAnchor: "right", textAnchor: "start", dx: 12 } : { x: "x", dx: 15, dy: 9 };
  const margin = (texts) => Math.min(width / 3, 18 + 6.8 * d3.max(texts, (text) => text.length));
  const marginLeft = sideways ? margin(y.ticks.map(([, name]) => name)) : 40;
  return Plot.plot({
    width,
    height: heightOf({ sideways, points }),
    marginTop: 28,
    marginBottom: 42,
    marginLeft,
    marginRight: sideways ? margin(points.map((point) => point.label)) : 24,
    x: { ...axisOf(x, Math.floor(width / x.ticks.length / 8)), grid: sideways },
    y: { ...axisOf(y, Math.floor(marginLeft / 6.8)), grid: !sideways },
    color: { type: "identity" },
    marks: [
      rules.map((place) => rule([place], place ? dashed : { stroke: "var(--muted)" })),
      Plot.line(styled("ringed"), { ...at, ...dashed, strokeWidth: 1.2 }),
      Plot.dot(styled("ringed"), { ...at, r: 11, stroke: "var(--muted)", strokeWidth: 1 }),
      sideways
        ? Plot.ruleY(ranged, { y: "y", x1: low, x2: high, ...whisker })
        : Plot.ruleX(ranged, { x: "x", y1: low, y2: high, ...whisker }),
      curve && Plot.line(points, { ...at, z: (point) => point.harness ?? "", stroke: colour, strokeWidth: 2, curve }),
      Plot.dot(styled("filled", "hollow", "ringed"), {
        ...at,
        r: 5,
        symbol,
        stroke: colour,
        fill: (point) => (point.style === "hollow" ? "var(--card)" : colour(point)),
      }),
      Plot.text(points, { y: "y", text: "label", fill: "var(--muted)", ...label }),
      Plot.tip(points, Plot.pointer({ ...at, title: "tip" })),
    ],
  });
}
