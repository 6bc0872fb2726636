// The frame of a chart, and saving it as an SVG file that needs nothing from this page.

const SAVED_WIDTH = 640;

/** A figure that is drawn again when its width changes. */
function figure(chart) {
  const { title, caption, points, sideways } = chart;
  const shown = sideways ? [] : harnesses.filter((harness) => points.some((point) => point.harness === harness));
  const canvas = h("div.canvas", { role: "img", "aria-label": `${title}. ${caption}` });
  canvas.style.height = `${heightOf(chart)}px`;
  let width = 0;
  new ResizeObserver(([{ contentRect }]) => {
    if (contentRect.width && contentRect.width !== width) canvas.replaceChildren(plotOf(chart, contentRect.width));
    width = contentRect.width;
  }).observe(canvas);
  const save = saveButton("SVG", title, "svg", () => standalone(chart, shown));
  const legend = h("p.legend", shown.map(harnessLabel));
  return h("figure.card", h("div.bar", h("h3", title)), legend, canvas, h("figcaption", caption), h("p.save", save));
}

/** The chart on white, with its title, its legend and its caption, and every colour written out. */
function standalone(chart, shown) {
  const { title, caption } = chart;
  const svg = d3.create("svg").attr("font-family", "Helvetica, Arial, sans-serif").attr("font-size", 12);
  const ruler = h("canvas").getContext("2d");
  ruler.font = "12px Helvetica, Arial, sans-serif";
  const write = (text, x, y) => svg.append("text").attr("x", x).attr("y", y).attr("fill", "currentColor").text(text);
  svg.append("rect").attr("width", "100%").attr("height", "100%").attr("fill", "#fff");
  write(title, 12, 22).attr("font-size", 15).attr("font-weight", "bold");
  const place = (inner, x, y) =>
    svg
      .append("g")
      .attr("transform", `translate(${x},${y})`)
      .attr("fill", "currentColor")
      .attr("text-anchor", "middle")
      .node()
      .append(...inner.children);

  let [x, y] = [12, 26];
  /** Room for something so wide, on this line or the next. */
  const room = (width) => {
    if (x > 12 && x + width > SAVED_WIDTH - 12) [x, y] = [12, y + 17];
    return (x += width) - width;
  };
  if (shown.length) y += 18;
  for (const harness of shown) {
    const left = room(36 + ruler.measureText(harness).width);
    place(mark(harness), left, y - 12);
    write(harness, left + 20, y);
  }
  place(plotOf(chart, SAVED_WIDTH), 0, y + 4);
  [x, y] = [12, y + 24 + heightOf(chart)];
  const words = caption.split(" ").map((word) => (room(ruler.measureText(`${word} `).width), [y, word]));
  for (const [line, group] of d3.group(words, ([line]) => line))
    write(group.map(([, word]) => word).join(" "), 12, line).attr("fill", "var(--muted)");
  const height = y + 12;
  svg.attr("width", SAVED_WIDTH).attr("height", height).attr("viewBox", `0 0 ${SAVED_WIDTH} ${height}`);
  svg.selectAll("style, [aria-label=tip]").remove();

  const stage = h("div", { style: "position:fixed;left:-9999px;color-scheme:light;color:var(--ink)" }, svg.node());
  document.body.append(stage);
  for (const element of svg.node().querySelectorAll("[fill], [stroke]"))
    for (const name of ["fill", "stroke"])
      if (element.hasAttribute(name)) element.setAttribute(name, getComputedStyle(element)[name]);
  stage.remove();
  // XML cannot hold control characters, which a label may have.
  return new XMLSerializer().serializeToString(svg.node()).replace(/[\0-\x08\v\f\x0e-\x1f]/g, "?");
}
