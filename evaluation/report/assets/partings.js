// Where two trials part. evaluation/diff.py has lined up their steps; which two are compared is the reader's choice.

/** A trace's steps by their names. `text` puts together what is compared of one, against another trial's step. */
function stepsOf([texts, steps], events) {
  const step = ([order, name, event, spans, options]) => {
    const text = (aspect, other) => {
      const lines = spans[aspect]?.flatMap(([start, end]) => texts.slice(start, end));
      return lines?.concat(aspect === "request" && options && other?.options ? options : []).join("\n");
    };
    return [name, { order, name, event: events[event], aspects: Object.keys(spans), options, text }];
  };
  return new Map(steps.map(step));
}
const byOrder = (a, b) => a.order[0] - b.order[0] || a.order[1] - b.order[1] || a.order[2] - b.order[2];

/** The names of the steps that any of these has, in order. */
const rowsOf = (...all) =>
  unique(
    all
      .flatMap((steps) => [...steps.values()])
      .sort(byOrder)
      .map((step) => step.name),
  );

/** The first difference and, where that is only in a request, the first in what was done. */
function partings(ours, theirs) {
  const found = [];
  for (const name of rowsOf(ours, theirs)) {
    const [a, b] = [ours.get(name), theirs.get(name)];
    for (const aspect of (a ?? b).aspects) {
      if (aspect === "request" && (found.length || !a || !b)) continue;
      const texts = { ours: a?.text(aspect, b), theirs: b?.text(aspect, a) };
      if (texts.ours === texts.theirs) continue;
      found.push({ name, aspect, ...texts });
      if (aspect !== "request") return found;
    }
  }
  return found;
}

const MOST_DIFF_CELLS = 4e6;

/** Lines as [sign, text], by their longest common subsequence. A very long difference is shown as replaced whole. */
function diffLines(before, after) {
  const [a, b] = [before.split("\n"), after.split("\n")];
  const [head, tail] = [[], []];
  while (a.length && a[0] === b[0]) head.push([" ", (b.shift(), a.shift())]);
  while (a.length && a.at(-1) === b.at(-1)) tail.unshift([" ", (b.pop(), a.pop())]);
  const width = b.length + 1;
  const common = a.length * b.length <= MOST_DIFF_CELLS ? new Uint16Array((a.length + 1) * width) : null;
  const at = (i, j) => common?.[i * width + j] ?? 0;
  for (let i = a.length - 1; common && i >= 0; i--)
    for (let j = b.length - 1; j >= 0; j--)
      common[i * width + j] = a[i] === b[j] ? at(i + 1, j + 1) + 1 : Math.max(at(i + 1, j), at(i, j + 1));
  const middle = [];
  for (let i = 0, j = 0; i < a.length || j < b.length;) {
    if (i < a.length && a[i] === b[j]) middle.push([" ", (j++, a[i++])]);
    else if (i < a.length && (j === b.length || at(i + 1, j) >= at(i, j + 1))) middle.push(["-", a[i++]]);
    else middle.push(["+", b[j++]]);
  }
  return [...head, ...middle, ...tail];
}
