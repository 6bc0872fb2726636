// Where two trials part. evaluation/diff.py has lined up their steps; which two are compared is the reader's choice.

/** A trace's steps by their names. `text` puts together what is compared of one, against another trial's step. */
function stepsOf([texts, steps], events) {
  const step = ([order, name, event, spans, options]) => {
    const text = (aspect, other) => {
      const lines = spans[aspect]?.flatMap(([start, end]) => texts.slice(start, end));
      return lines?.concat(aspect === "request" && options && other?.options ? options : []).join("\n");
    };
    const asks = events[event].reply?.parts.map((part) => part.arguments ?? "").join("");
    const compared = { aspects: Object.keys(spans), options, text, call: text("call"), asks };
    return [name, { order, name, event: events[event], ...compared }];
  };
  return new Map(steps.map(step));
}
const byOrder = (a, b) => a.order[0] - b.order[0] || a.order[1] - b.order[1] || a.order[2] - b.order[2];

/** How much reason there is to put two steps on one row. Equal tool calls outweigh all else. */
function likeness(a, b) {
  if (a.event.type !== b.event.type) return 0;
  const alike = a.call ? 1e6 * (a.call === b.call) + 1e3 * (a.event.name === b.event.name) : 10 * (a.asks === b.asks);
  return 2 + alike + (a.name === b.name);
}

/** Rows that map each trial's steps to the one that stands there, though one trial may plan first and another not. */
function levelled(all) {
  return all.reduce((rows, steps) => {
    const ours = [...steps.values()];
    const isTooLong = rows.length * ours.length > MOST_DIFF_CELLS;
    const fit = (i, j) => d3.max(rows[i].values(), (step) => likeness(step, ours[j]));
    const best = d3.range(rows.length + 1).map(() => new Float64Array(isTooLong ? 0 : ours.length + 1));
    for (let i = rows.length - 1; i >= 0 && !isTooLong; i--)
      for (let j = ours.length - 1; j >= 0; j--)
        best[i][j] = Math.max(best[i + 1][j], best[i][j + 1], best[i + 1][j + 1] + fit(i, j));
    const merged = [];
    for (let i = 0, j = 0; i < rows.length || j < ours.length;) {
      const both = i < rows.length && j < ours.length;
      if (both && (isTooLong || (fit(i, j) && best[i][j] === best[i + 1][j + 1] + fit(i, j))))
        merged.push(rows[i++].set(steps, ours[j++]));
      else if (both ? best[i][j] === best[i + 1][j] : i < rows.length) merged.push(rows[i++]);
      else merged.push(new Map([[steps, ours[j++]]]));
    }
    return merged;
  }, []);
}

/** The first difference and, where that is only in a request, the first in the tool calls or else in the last reply. */
function partings(ours, theirs) {
  const first = (pairs, isCompared) => {
    for (const [a, b] of pairs)
      for (const aspect of (a ?? b)?.aspects.filter((each) => isCompared(each, a && b)) ?? []) {
        const texts = { ours: a?.text(aspect, b), theirs: b?.text(aspect, a) };
        const { name } = a ?? b;
        if (texts.ours !== texts.theirs)
          return { name, at: a ? name : `no-${name}`, step: a ?? b, of: a ? ours : theirs, aspect, ...texts };
      }
  };
  const names = unique([...ours.values(), ...theirs.values()].sort(byOrder).map((step) => step.name));
  const found = first(
    names.map((name) => [ours.get(name), theirs.get(name)]),
    (aspect, both) => both || aspect !== "request",
  );
  if (found?.aspect !== "request") return found ? [found] : [];
  const pairs = levelled([ours, theirs]).map((row) => [row.get(ours), row.get(theirs)]);
  const lastReplies = [ours, theirs].map((steps) => [...steps.values()].findLast((step) => step.event.type === "model"));
  const act = first([...pairs.filter(([a, b]) => (a ?? b).call), lastReplies], (aspect) => aspect !== "request");
  return act ? [found, act] : [found];
}

/** Two harnesses nearly always differ so, which tells nothing of one task. */
const isOfPrompts = ({ name, aspect }) => name === "1" && aspect === "request";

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
