// Trials step against step, by the rules of evaluation/diff.py. It is done here, when a task is opened, because reading
// the traces of a whole run would make every build slow.

const INCIDENTAL = new RegExp(data.incidental, "g");
const settled = (text) => (/gta-harness-|127\.0\.0\.1:|sk-[a-z]+-|Wall time: /.test(text) ? text.replace(INCIDENTAL, "...") : text);

const sortedJson = (value) =>
  JSON.stringify(value, (_, each) =>
    each?.constructor === Object ? Object.fromEntries(d3.sort(Object.entries(each), ([name]) => name)) : each,
  );

function checksum(text) {
  let sum = 0;
  for (let n = 0; n < text.length; n++) sum = (Math.imul(sum, 31) + text.charCodeAt(n)) | 0;
  return (sum >>> 0).toString(16);
}

const messageText = (message) => {
  const image = (each) => `(image ${checksum(each.data)})`;
  const line = (each) => {
    if (each.type === "tool_call") return `call ${each.name} ${each.arguments}`;
    if (each.type === "tool_result")
      return [`${each.is_error ? "error" : "result"}: ${each.text}`, ...each.images.map(image)];
    if (each.type === "reasoning") return "(reasoning)";
    return each.type === "image" ? image(each) : each.text;
  };
  return settled([`[${message.role}]`, ...message.parts.flatMap(line)].join("\n"));
};

/** Parallel calls end in any order. Outside agents give no ids, and put a prefix before a tool's name. */
function asAsked(made, reply) {
  const asked = reply?.parts.filter((each) => each.type === "tool_call") ?? [];
  const answers = (event) => (call) =>
    event.call_id
      ? call.id === event.call_id
      : call.name.includes(event.name) &&
        sortedJson(parsed(call.arguments) ?? call.arguments) === sortedJson(event.arguments);
  const position = (event) => [asked.findIndex(answers(event)), asked.length].find((n) => n >= 0);
  return d3.sort(made, position);
}

/** The steps of a trace by their names: "2" is model call 2, "2.1" the first tool call after it, and "2+1" a note. */
function stepsOf(events, withOptions) {
  const steps = [];
  const turns = new Map([[0, { tools: [], notes: [] }]]);
  const written = [];
  let [number, tools] = [0, []];
  for (const event of events) {
    if (event.type === "model") {
      number = event.number || turns.size;
      turns.set(number, { reply: event.reply, tools: [], notes: [] });
      written.push(...event.new.map(messageText));
      tools =
        event.tools?.map((tool) =>
          settled(`[tool ${tool.name}] ${tool.description} ${JSON.stringify(tool.parameters)}`),
        ) ?? tools;
      const options = withOptions ? ["tool_choice", "stop", "schema", "parallel_calls"] : [];
      const request = [
        ...tools,
        ...event.sent.flatMap(([start, end]) => written.slice(start, end)),
        ...options.map((name) => `[${name}] ${JSON.stringify(event[name])}`),
      ].join("\n");
      const reply = event.reply ? messageText(event.reply) : settled(`error: ${event.error}`);
      if (event.reply) written.push(reply);
      steps.push({ name: `${number}`, order: [number, 0, 0], event, texts: { request, reply } });
    } else turns.get(number)[event.type === "tool" ? "tools" : "notes"].push(event);
  }
  for (const [number, { reply, tools, notes }] of turns) {
    asAsked(tools, reply).forEach((event, n) => {
      const call = settled(`${event.name} ${sortedJson(event.arguments)}`);
      const result = settled(`${event.error ? "error" : "result"}: ${event.text}`);
      steps.push({ name: `${number}.${n + 1}`, order: [number, 1, n], event, texts: { call, result } });
    });
    notes.forEach((event, n) => steps.push({ name: `${number}+${n + 1}`, order: [number, 2, n], event, texts: {} }));
  }
  return new Map(steps.sort(byOrder).map((step) => [step.name, step]));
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
    const [a, b] = [ours.get(name)?.texts, theirs.get(name)?.texts];
    for (const aspect of Object.keys({ ...a, ...b })) {
      if (a?.[aspect] === b?.[aspect] || (aspect === "request" && (found.length || !a || !b))) continue;
      found.push({ name, aspect, ours: a?.[aspect], theirs: b?.[aspect] });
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
