// Tables, and saving them as CSV, Markdown or LaTeX.

/** Columns are [heading, row => content, class]; the first heads its row. Rows that have a model are grouped by it. */
function table(label, columns, rows) {
  const line = (row) =>
    h(
      "tr",
      columns.map(([, show, kind = ""], n) => (n ? h(`td.${kind}`, show(row)) : h("th", { scope: "row" }, show(row)))),
    );
  const byModel = models.length > 1 && rows.some((row) => row.model !== undefined);
  const groups = d3.groups(rows, (row) => row.model);
  const body = ([model, group]) =>
    h(
      "tbody",
      byModel && h("tr.group", h("th", { colspan: columns.length, scope: "rowgroup" }, h("span", model))),
      group.map(line),
    );
  const head = h(
    "tr",
    columns.map(([heading, , kind = ""]) => h(`th.${kind}`, { scope: "col" }, heading)),
  );
  const asText = () => {
    const texts = (row) => [...row.cells].filter((cell) => !cell.matches(".plot")).map(textOf);
    const body = groups.flatMap(([, group]) =>
      group.map((row) => [...(byModel ? [row.model] : []), ...texts(line(row))]),
    );
    return [[...(byModel ? ["Model"] : []), ...texts(head)], ...body];
  };
  return scroller(label, h("table", h("thead", head), groups.map(body)), asText);
}
const HARNESS_COLUMN = ["Harness", (cell) => harnessLabel(cell.harness)];

function textOf(cell) {
  const copy = cell.cloneNode(true);
  for (const picture of copy.querySelectorAll("svg")) picture.remove();
  for (const small of copy.querySelectorAll("small")) small.replaceWith(` (${small.textContent})`);
  for (const piece of copy.querySelectorAll(".pair > *")) piece.append(" ");
  return copy.textContent.replace(/\s+/g, " ").trim();
}

/** A table in a box that scrolls sideways and says so. `asText` gives its rows to save, the head first. */
function scroller(label, content, asText) {
  const box = h("div.card.scroller", { role: "region", "aria-label": label, tabindex: 0 }, content);
  const hint = h("span.hint", { hidden: true }, "Scroll sideways for more columns →");
  new ResizeObserver(() => (hint.hidden = box.scrollWidth <= box.clientWidth + 1)).observe(box);
  const buttons = Object.entries(TABLE_FORMATS).map(([format, [suffix, write]]) =>
    saveButton(format, label, suffix, () => write(asText())),
  );
  return h("div.table", hint, box, h("p.save", buttons));
}

function saveButton(format, title, suffix, content) {
  const onclick = () => {
    const href = URL.createObjectURL(new Blob([content()]));
    h("a", { href, download: `${title.toLowerCase().replace(/[^a-z0-9]+/g, "-")}.${suffix}` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  };
  return h("button.link", { onclick, title: `Download “${title}” as ${format}` }, format);
}

const isNumber = (text) => /^[+−-]?[\d.,]+%?$/.test(text);

function csvField(text) {
  if (isNumber(text)) return text.replace("−", "-").replace("+", "").replaceAll(",", "");
  // A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
  const inert = /^[=+@-]/.test(text) ? `'${text}` : text;
  return /[",;]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}

const markdownText = (text) => text.replace(/[\\`*_[\]<>|&~$]/g, "\\$&");
const latexText = (text) =>
  Array.from(text, (sign) => own(data.latex.signs, sign) ?? sign.replace(/\p{C}/u, "?"))
    .join("")
    .replace(new RegExp(data.latex.foreign, "g"), "\\ifdefined\\Uchar{$&}\\else?\\fi{}");

const sides = ([head, ...rows]) =>
  head.map((_, n) => (rows.every((row) => /^([+−<$-]?\d|n\/a|$)/.test(row[n])) ? "r" : "l"));
const asLines = (lines) => `${lines.join("\n")}\n`;

const TABLE_FORMATS = {
  // Without the byte order mark, Excel misreads every sign that is not ASCII.
  CSV: ["csv", (rows) => `\ufeff${asLines(rows.map((row) => row.map(csvField).join(",")))}`],
  Markdown: [
    "md",
    (rows) => {
      const [head, ...body] = rows.map((row) => row.map(markdownText));
      const rule = sides(rows).map((side) => (side === "r" ? "---:" : "---"));
      return asLines([head, rule, ...body].map((row) => `| ${row.join(" | ")} |`));
    },
  ],
  LaTeX: [
    "tex",
    (rows) => {
      const [head, ...body] = rows.map((row) => `${row.map(latexText).join(" & ")} \\\\`);
      const opening = `\\begin{tabular}{${sides(rows).join("")}}`;
      return asLines([opening, "\\hline", head, "\\hline", ...body, "\\hline", "\\end{tabular}"]);
    },
  ],
};
