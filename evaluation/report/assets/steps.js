// A trial's calls: numbered, marked, set against another trial's, and with the commands that run them again.

function argumentList(value) {
  if (value === null || typeof value !== "object" || Array.isArray(value))
    return verbatim(typeof value === "string" ? value : JSON.stringify(value));
  const lines = Object.entries(value).map(
    ([name, each]) => `${name}: ${typeof each === "string" ? each : JSON.stringify(each)}`,
  );
  return lines.length > 0 && verbatim(lines.join("\n"), "arguments");
}

function imageView({ data, media_type }) {
  if (!data || !/^image\/[\w.+-]+$/.test(media_type)) return muted("An image, which is in events.jsonl.");
  return gallery("An image in the trace", [
    `data:${media_type};base64,${data.replaceAll("-", "+").replaceAll("_", "/")}`,
  ]);
}

function part(each) {
  if (each.type === "text") return each.text.trim() && verbatim(each.text, "prose");
  if (each.type === "tool_call") return verbatim(`${each.name} ${each.arguments}`, "arguments");
  if (each.type === "tool_result") return [verbatim(each.text), each.images.map(imageView)];
  return each.type === "image" ? imageView(each) : muted("The provider's reasoning, which is not shown.");
}

/** One turn of a conversation. */
function messages({ agent, user }) {
  const said = (who, text) => h(`div.message.${who.toLowerCase()}`, h("b", who), verbatim(text.trim(), "prose"));
  return [agent && said("Agent", agent), user ? said("User", user) : muted("The user did not answer.")];
}

function diffView(before, after) {
  const lines = diffLines(before, after);
  const isNear = (n) => lines.slice(Math.max(0, n - 1), n + 2).some(([sign]) => sign !== " ");
  const line = ([sign, text], n) => {
    if (sign !== " ") return h(sign === "-" ? "del" : "ins", `${sign} ${text}`);
    return isNear(n) ? h("span", `  ${shortened(text, 200)}`) : (n === 0 || isNear(n - 1)) && h("span", "  …");
  };
  return h("pre.diff", { tabindex: 0 }, lines.map(line));
}

const stepName = (name) => `${name.includes(".") ? "tool" : "model"} call ${name}`;

function whatDiffers({ aspect, ours, theirs }, other) {
  if (ours === undefined) return `only ${other} makes it`;
  return theirs === undefined ? `${other} does not make it` : `the ${aspect} differs`;
}

function partingView(parting, n, other) {
  const opening = n ? "First different act" : "First difference";
  const hasBoth = parting.ours !== undefined && parting.theirs !== undefined;
  const diff = () => [h("p.footnote", `− is ${other}, and + is this trial.`), diffView(parting.theirs, parting.ours)];
  const title = h("b", `${opening} from ${other}: ${whatDiffers(parting, other)}`);
  return h("div.parting", hasBoth ? disclosure(title, diff, !isOfPrompts(parting)) : title);
}

const quoted = (word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'"'"'`)}'`);
const RUN_FOLDER =
  location.protocol === "file:" ? decodeURIComponent(new URL(".", location).pathname).slice(0, -1) : data.name;

/** What runs a trial again as it was recorded, or null where the run does not say how. */
function replayCommand(record, ...flags) {
  const words =
    data.commands[cells.findIndex((cell) => cell.harness === record.harness && cell.model === record.model)];
  if (!words) return null;
  const repeats = record.repeat ? ["--repeats", `${record.repeat + 1}`] : [];
  const only = record.task.startsWith("-") ? [`--only=${record.task}`] : ["--only", record.task];
  const given = words.map((word) => word.replaceAll("{run}", () => RUN_FOLDER.replaceAll(",", ",,")));
  return [...given, ...repeats, "--replay", RUN_FOLDER, ...only, ...flags].map(quoted).join(" ");
}

function commandsView(record, number) {
  const command = (title, ...flags) => {
    const text = h("pre.command", replayCommand(record, ...flags));
    const onclick = async (event) => {
      getSelection().selectAllChildren(text);
      event.target.textContent =
        (await navigator.clipboard?.writeText(text.textContent).then(
          () => "Copied",
          () => null,
        )) ?? "Selected";
    };
    return [h("p.footnote", title, " ", h("button.link", { onclick }, "Copy")), text];
  };
  const content = () => [
    command(`Replay up to here, and make model call ${number} and the rest live.`, "--fork-at", `${number}`),
    command("Replay it in the debugger.", "--debug"),
    record.repeat > 0 && h("p.footnote", "The earlier repeats run too."),
  ];
  return replayCommand(record) && disclosure("Fork or debug from here", content);
}

/** For each call that equals an earlier one of its round, the name of the first. */
function repeatsIn(steps) {
  const [first, repeats] = [new Map(), new Map()];
  for (const { name, event, text } of steps.values()) {
    const call = text("call");
    if (event.type === "round") first.clear();
    else if (first.has(call)) repeats.set(name, first.get(call));
    else if (call) first.set(call, name);
  }
  return repeats;
}

/** `rows` are from `levelled`, for all the trials in view. */
function timeline({ record, events, steps, checkpoints }, rows, parted, other, onStep, decisive) {
  const ran = new Set(events.map((event) => event.call_id).filter(Boolean));
  const results = new Set(events.filter((event) => event.type === "tool").map((event) => event.text));
  const [repeats, requirements] = [repeatsIn(steps), requirementsIn(checkpoints)];
  const isResult = (message) =>
    message.parts.every((each) => each.type === "tool_result" && results.has(each.text) && !each.images.length);
  const sent = (message) => disclosure(`${capital(message.role)} message`, () => message.parts.map(part));
  const asked = (each) => (each.type === "tool_call" && ran.has(each.id) ? muted(`Calls ${each.name}`) : part(each));
  // Each gives a title, facts, and what stands below them.
  const views = {
    model: ({ usage, seconds, reply, error, tools, ...event }, name) => [
      "Model",
      [
        !usage.unmetered_calls && reply && `${whole(usage.input_tokens)} in, ${whole(usage.output_tokens)} out`,
        duration(seconds),
        reply?.truncated && "cut by the output limit",
      ],
      tools?.length > 0 &&
        disclosure(`${counted(tools.length, "tool")} offered`, () =>
          verbatim(tools.map((tool) => tool.name).join(", ")),
        ),
      event.new.filter((message) => !isResult(message)).map(sent),
      reply?.parts.map(asked),
      error && verbatim(error, "error"),
      commandsView(record, name),
    ],
    tool: (event) => [
      event.name,
      [duration(event.seconds), event.cached && "cached", event.fault && `injected fault: ${event.fault}`],
      argumentList(event.arguments),
      verbatim(event.text, event.error ? "error" : ""),
      event.images?.map(imageView),
    ],
    turn: (event) => ["Turn with the user", [], messages(event)],
    review: ({ failed }) => [
      "Review",
      [`${counted(failed.length, "checkpoint")} failed`],
      failed.length > 0 && verbatim(failed.map((id) => `✗ ${requirements.get(id) || id}`).join("\n"), "prose"),
    ],
    round: (event) => [`End of round ${event.number}`, [], event.answer && verbatim(event.answer, "prose")],
    note: (event) => [capital(event.topic.replaceAll("_", " ")), [], event.text && verbatim(event.text, "prose")],
  };
  const item = (row, at) => {
    const { name, event } = row.get(steps) ?? {};
    const here = parted.filter((parting) => row.get(parting.of) === parting.step);
    const marks = here.map((parting) => partingView(parting, parted.indexOf(parting), other));
    const place = { style: `grid-row:${at + 1}`, "data-step": name ?? here[0]?.at };
    if (!Object.hasOwn(views, event?.type)) return marks.some(Boolean) && h("li.absent", place, marks);
    const [title, facts, ...rest] = views[event.type](event, name);
    const number = h("button.number", { onclick: () => onStep(name), title: "Put this step in the address" }, name);
    const heading = h(
      "p.event",
      !name.includes("+") && number,
      h("b", title),
      event.error && h("span.flag.failed", `✗ ${event.type === "tool" ? event.error : "failed"}`),
      repeats.has(name) && h("span.flag.repeated", `repeats ${repeats.get(name)}`),
      decisive.includes(name) && h("span.flag.decisive", "decisive"),
      event.replayed && h("span.flag", "replayed"),
      h("span.muted", facts.filter(Boolean).join(" · ")),
    );
    return h(`li.${event.type}`, place, heading, rest, marks);
  };
  return h("ol.timeline", { style: `--rows:${rows.length || 1}` }, rows.map(item));
}
