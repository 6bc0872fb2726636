// One trial: its answer, checkpoints, deliverables and every call.

const LONG = 600;

/** Text as it is, cut short with a button that shows the rest. */
function verbatim(text, kind = "") {
  const start = text.slice(0, LONG).split("\n").slice(0, 10).join("\n");
  if (text.length <= start.length + 80) return h(`pre.${kind}`, text);
  const block = h(`pre.${kind}`, `${start}… `);
  const onclick = () => Object.assign(block, { textContent: text, tabIndex: -1 }).focus();
  block.append(h("button.link", { onclick }, `Show all ${whole(text.length)} characters`));
  return block;
}

/** A disclosure whose content is made when it is first opened. */
function disclosure(title, content, open = false) {
  const details = h("details", { open }, h("summary", title));
  const fill = () => details.append(h("div", content()));
  if (open) fill();
  else details.addEventListener("toggle", fill, { once: true });
  return details;
}

function checkpoint(node, hidden) {
  const passed = node.score > run.scoring.threshold;
  const score = node.score === null ? MISSING : `${passed ? "✓" : "✗"} ${decimal(node.score)}`;
  const remarks = [node.weight !== 1 && `weight ${node.weight}`, hidden.includes(node.id) && "hidden from reviews"]
    .filter(Boolean)
    .join(", ");
  const children = node.sub_tasks?.map((child) => checkpoint(child, hidden));
  return h(
    "li",
    h(
      "div.checkpoint",
      h("span.outcome", { style: `--level:${(node.score ?? 0) / 10}` }, score),
      h(
        "div",
        h("p", node.requirements || node.id, remarks && h("span.muted", ` (${remarks})`)),
        node.reason && h("p.muted", node.reason),
      ),
    ),
    children?.length > 0 && h("ul", children),
  );
}

const address = (workspace, path) => `./${workspace}/${path}`.split("/").map(encodeURIComponent).join("/");

function requestView({ prompt, pictures = [], workspace }) {
  const picture = (path) => {
    const src = address(workspace, path);
    return h("a", { href: src, target: "_blank", rel: "noopener" }, h("img", { src, alt: path, title: path }));
  };
  return h("div", verbatim(prompt, "prose"), pictures.map(picture));
}

function deliverable(file, workspace, open) {
  const src = address(workspace, file.path);
  const note = (text) => h("p.muted", text);
  const orNote = (event) =>
    event.target.replaceWith(note("This browser cannot show the file, or it is not beside the report."));
  const views = {
    image: () => h("img", { src, alt: file.path, onerror: orNote }),
    audio: () => h("audio", { src, controls: true, onerror: orNote }),
    video: () => h("video", { src, controls: true, onerror: orNote }),
    pdf: () => navigator.pdfViewerEnabled && h("iframe", { src: `${src}#toolbar=0&view=FitH`, title: file.path }),
    office: () => (file.text ? verbatim(file.text) : note("No text could be read from it.")),
    // An empty sandbox: no script, no form, no origin. The page's own policy keeps it off the network.
    html: () => [
      h("iframe", { sandbox: "", srcdoc: file.text, title: file.path }),
      disclosure("Source", () => verbatim(file.text)),
    ],
    text: () => verbatim(file.text),
    other: () => note("No preview for this kind of file."),
    missing: () => note("The file is not in the run folder."),
  };
  // A browser would run the scripts in a page or an SVG that it opened by itself, so those get no link.
  const linked = ["image", "audio", "video", "pdf", "office"].includes(file.kind) && !/\.svg$/i.test(file.path);
  const place = linked
    ? h("a", { href: src, target: "_blank", rel: "noopener" }, "Open the file")
    : `${workspace}/${file.path}`;
  const title = [h("code", file.path), file.kind !== "missing" && h("span.muted", ` ${bytes(file.size)}`)];
  return disclosure(
    title,
    () => [views[file.kind](), h("p.footnote", file.cut && "Only the start is shown. ", place)],
    open,
  );
}

function argumentList(value) {
  if (value === null || typeof value !== "object" || Array.isArray(value))
    return verbatim(typeof value === "string" ? value : JSON.stringify(value));
  const lines = Object.entries(value).map(
    ([name, each]) => `${name}: ${typeof each === "string" ? each : JSON.stringify(each)}`,
  );
  return lines.length > 0 && verbatim(lines.join("\n"), "arguments");
}

function part(each) {
  if (each.type === "text") return each.text.trim() && verbatim(each.text, "prose");
  if (each.type === "tool_call") return verbatim(`${each.name} ${each.arguments}`, "arguments");
  if (each.type === "tool_result")
    return [verbatim(each.text), each.images.map((image) => part({ ...image, type: "image" }))];
  if (each.type !== "image") return h("p.muted", "The provider's reasoning, which is not shown.");
  if (!each.data || !/^image\/[\w.+-]+$/.test(each.media_type))
    return h("p.muted", "An image, which is in events.jsonl.");
  return h("img", {
    alt: "An image sent to the model",
    src: `data:${each.media_type};base64,${each.data.replaceAll("-", "+").replaceAll("_", "/")}`,
  });
}

function timeline(events) {
  const ran = new Set(events.map((event) => event.call_id).filter(Boolean));
  const results = new Set(events.filter((event) => event.type === "tool").map((event) => event.text));
  const heading = (name, ...facts) => h("p.event", h("b", name), h("span.muted", facts.filter(Boolean).join(" · ")));
  const isResult = (message) =>
    message.parts.every((each) => each.type === "tool_result" && results.has(each.text) && !each.images.length);
  const sent = (message) => disclosure(`${capital(message.role)} message`, () => message.parts.map(part));
  const asked = (each) =>
    each.type === "tool_call" && ran.has(each.id) ? h("p.muted", `Calls ${each.name}`) : part(each);
  const views = {
    model: ({ usage, seconds, reply, error, tools, ...event }) => [
      heading(
        "Model",
        !usage.unmetered_calls && reply && `${whole(usage.input_tokens)} in, ${whole(usage.output_tokens)} out`,
        duration(seconds),
        reply?.truncated && "cut by the output limit",
      ),
      tools?.length > 0 &&
        disclosure(`${counted(tools.length, "tool")} offered`, () =>
          verbatim(tools.map((tool) => tool.name).join(", ")),
        ),
      event.new.filter((message) => !isResult(message)).map(sent),
      reply?.parts.map(asked),
      error && verbatim(error, "error"),
    ],
    tool: (event) => [
      heading(event.name, event.error && `✗ ${event.error}`, duration(event.seconds), event.cached && "cached"),
      argumentList(event.arguments),
      verbatim(event.text, event.error ? "error" : ""),
    ],
    review: ({ failed }) => [
      heading("Review", `${counted(failed.length, "checkpoint")} failed`),
      failed.length > 0 && verbatim(failed.join(", "), "prose"),
    ],
    round: (event) => [heading(`End of round ${event.number}`), event.answer && verbatim(event.answer, "prose")],
    note: (event) => [heading(capital(event.topic.replaceAll("_", " "))), event.text && verbatim(event.text, "prose")],
  };
  const known = events.filter((event) => Object.hasOwn(views, event.type));
  return h(
    "ol.timeline",
    known.map((event) => h(`li.${event.type}`, views[event.type](event))),
  );
}

/** Each round's score, the leaves that it fixed and broke, and the work as it left it. */
function roundsView({ record, rounds, hidden, checkpoints, events }) {
  const nodes = checkpoints ? d3.hierarchy(checkpoints, (node) => node.sub_tasks).leaves() : [];
  const requirements = new Map(nodes.map(({ data }) => [data.id, data.requirements]));
  const passes = (round, leaf) => round.leaves[leaf] > run.scoring.threshold;
  const item = (round, n) => {
    const before = record.rounds[n - 1] ?? round;
    const changed = Object.keys(round.leaves).filter((leaf) => passes(round, leaf) !== passes(before, leaf));
    const fixed = changed.filter((leaf) => passes(round, leaf)).length;
    const change = (leaf) =>
      h(
        "p",
        h("b", passes(round, leaf) ? "✓ Fixed: " : "✗ Broken: "),
        requirements.get(leaf) || leaf,
        hidden.includes(leaf) && h("span.muted", " (hidden from reviews)"),
      );
    const answer = events.find((event) => event.type === "round" && event.number === n + 1)?.answer;
    const work = ({ files, workspace }) => [
      answer?.trim() ? verbatim(answer, "prose") : h("p.muted", "No answer."),
      files.length ? files.map((file, at) => deliverable(file, workspace, at < 2)) : h("p.muted", "No files."),
    ];
    const facts = [
      fixed && `${fixed} fixed`,
      changed.length > fixed && `${changed.length - fixed} broken`,
      !record.unmetered_calls && round.tokens && `at ${tokens(round.tokens)} tokens`,
    ];
    return disclosure(
      [h("b", `Round ${n + 1}: ${Math.round(100 * round.score)} `), h("span.muted", facts.filter(Boolean).join(" · "))],
      () => [changed.map(change), rounds[n] ? work(rounds[n]) : h("p.muted", "Its answer and files are those below.")],
    );
  };
  return [h("h4", "Rounds"), h("div.rounds", record.rounds.map(item))];
}

function trialView(trace) {
  const { record, files, workspace, checkpoints, hidden, events, cut } = trace;
  const measured = record.model_calls > 0 || own(run.harnesses, record.harness)?.controlled;
  const facts = measured && [
    counted(record.model_calls, "model call"),
    counted(record.tool_calls, "tool call"),
    !record.unmetered_calls && `${tokens(record.input_tokens + record.output_tokens)} tokens`,
    record.cost_usd > 0 && dollars(record.cost_usd),
    duration(record.seconds),
    record.conduct.reviews > 0 && counted(record.conduct.reviews, "review"),
  ];
  const unlisted = record.deliverables.length - files.length;
  return [
    facts && h("p.muted", facts.filter(Boolean).join(" · ")),
    record.error && verbatim(record.error, "error"),
    record.rounds.length > 1 && roundsView(trace),
    h("h4", "Answer"),
    record.answer.trim() ? verbatim(record.answer, "prose.answer") : h("p.muted", "None."),
    files.length > 0 && [h("h4", "Deliverables"), files.map((file, n) => deliverable(file, workspace, n < 2))],
    unlisted > 0 && h("p.muted", `And ${counted(unlisted, "more file")} in ${workspace}.`),
    checkpoints && [
      h("h4", "Checkpoints, out of 10"),
      h("ul.tree", checkpoint({ ...checkpoints, requirements: "The whole task" }, hidden)),
    ],
    record.grade?.cut?.length > 0 && h("p.muted", `Not shown to the judge: ${record.grade.cut.join("; ")}`),
    h("h4", "Calls"),
    events.length ? timeline(events) : h("p.muted", "None on record."),
    cut && h("p.muted", `The rest is in ${record.dir}/events.jsonl.`),
  ];
}
