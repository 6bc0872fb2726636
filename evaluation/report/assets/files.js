// Text and files as the viewer shows them.

const LONG = 600;
const muted = (...text) => h("p.muted", text);

/** Text as it is, cut short with a button that shows the rest. */
function verbatim(text, kind = "") {
  const start = text.slice(0, LONG).split("\n").slice(0, 10).join("\n");
  if (text.length <= start.length + 80) return h(`pre.${kind}`, text);
  const block = h(`pre.${kind}`, `${start}… `);
  const onclick = () => Object.assign(block, { textContent: text, tabIndex: -1 }).focus();
  block.append(h("button.link", { onclick }, `Show all ${whole(text.length)} characters`));
  return block;
}

/** It is an entry of its own in the history, so that Back closes only it. */
function enlarge(title, content) {
  const body = h("div.content", { tabindex: 0, autofocus: true }, content);
  const close = h("button", { onclick: () => dialog.close() }, "Close");
  const onclose = () => {
    dialog.remove();
    if (history.state?.enlarged) history.back();
  };
  const dialog = h(
    "dialog.enlarged",
    { "aria-label": title, onclose },
    h("div.bar", h("h2", title), close),
    body,
  );
  document.body.append(dialog);
  dialog.showModal();
  history.pushState({ ...history.state, enlarged: true }, "");
  const frame = body.querySelector("iframe");
  frame?.addEventListener("load", () => frame.focus());
  return body;
}
// A reload or Forward comes to such an entry with no file open.
addressWatchers.push(() => {
  const open = document.querySelector("dialog.enlarged");
  if (!history.state?.enlarged) open?.close();
  else if (!open) history.back();
});

/** Pictures, each a button that shows them all large, from that one on. */
function gallery(title, sources) {
  const alt = (n) => (sources.length > 1 ? `${title}, page ${n + 1}` : title);
  const large = async (n) => {
    const pictures = sources.map((src, at) => h("img", { src, alt: alt(at) }));
    enlarge(title, pictures);
    await Promise.allSettled(pictures.map((picture) => picture.decode()));
    if (n) pictures[n].scrollIntoView();
  };
  const onerror = (event) => event.target.parentNode.replaceWith(muted(`${title} cannot be shown.`));
  const small = (src, n) =>
    h("button.picture", { onclick: () => large(n), title: "Enlarge" }, h("img", { src, alt: alt(n), onerror }));
  return h(`div.gallery.${sources.length > 1 ? "pages" : ""}`, sources.map(small));
}

const enlargeButton = (title, content) => h("button.link", { onclick: () => enlarge(title, content()) }, "Enlarge");
const hrefOf = (place) => `./${place}`.split("/").map(encodeURIComponent).join("/");
const NOT_AT_HAND = "The file is in the run folder, which is not beside this report.";

function pictureView(file, place, inFolder) {
  const src = inFolder ? hrefOf(place) : data.pictures.copies[own(data.pictures.places, place)];
  return src ? gallery(file.path, [src]) : muted(`${file.path}: ${NOT_AT_HAND}`);
}

function documentView(file, place, inFolder) {
  const show = (preview) => {
    if (!preview && !inFolder) return muted(NOT_AT_HAND);
    if (!preview)
      return muted("It has no preview yet. ", h("code", "report --all-previews"), " makes one of every file.");
    const { pages, count, by, text, cut, unread, undrawn } = preview;
    const reading = () => [
      unread ? muted(`The tools cannot read it: ${unread}`) : verbatim(text || "(no text)"),
      text &&
        h(
          "p.footnote",
          cut && "Only the start is shown. ",
          enlargeButton(file.path, () => h("pre", text)),
        ),
    ];
    if (pages) {
      const shown = pages.length < count ? `The first ${pages.length} of ${count} pages` : counted(count, "page");
      return [
        h("p.source", `${shown}, drawn by ${by}, as for the judge.`),
        gallery(file.path, pages),
        disclosure("As the tools read it", reading),
      ];
    }
    const why = undrawn ?? "To draw its pages, install LibreOffice and run report --all-previews.";
    return [
      !unread && h("p.source", `As the tools read it: its layout, pictures and charts are not drawn. ${why}`),
      reading(),
    ];
  };
  const holder = h("div");
  loadDocument(place).then((preview) => holder.append(h("div", show(preview))));
  return holder;
}

/** Nothing for a page or an SVG, whose scripts a browser would run if it opened one by itself. */
function fileLink(file, place, inFolder, text) {
  const isInert = ["image", "audio", "video", "pdf", "office"].includes(file.kind)
    ? !/\.svg$/i.test(file.path)
    : file.kind === "text" && /\.(txt|csv|tsv|md|json)$/i.test(file.path);
  return inFolder && isInert && h("a", { href: hrefOf(place), target: "_blank", rel: "noopener" }, text);
}

/** The page with links that lead nowhere: each asks for a new window, which its sandbox refuses. */
function withDeadLinks(markup) {
  const page = new DOMParser().parseFromString(markup, "text/html");
  for (const link of page.querySelectorAll("a, area")) link.setAttribute("target", "_blank");
  return `${page.doctype ? "<!doctype html>" : ""}${page.documentElement.outerHTML}`;
}

function fileView(file, workspace, inFolder, open) {
  const place = `${workspace}/${file.path}`;
  const onerror = (event) => event.target.replaceWith(muted("This browser cannot play the file."));
  const player = (tag) => (inFolder ? h(tag, { src: hrefOf(place), controls: true, onerror }) : muted(NOT_AT_HAND));
  // An empty sandbox: no script, no form, no origin. The page's own policy keeps it off the network.
  const frame = () => h("iframe", { sandbox: "", srcdoc: withDeadLinks(file.whole || file.text), title: file.path });
  const views = {
    image: () => pictureView(file, place, inFolder),
    audio: () => player("audio"),
    video: () => player("video"),
    pdf: () => documentView(file, place, inFolder),
    office: () => documentView(file, place, inFolder),
    html: () => [frame(), disclosure("Source", () => verbatim(file.text))],
    text: () => verbatim(file.text),
    other: () => muted("No preview for this kind of file."),
    missing: () => muted("The file is not in the run folder."),
  };
  const large = { html: frame, text: () => h("pre", file.text) }[file.kind];
  const foot = () =>
    h(
      "p.footnote",
      file.cut && "Only the start is shown. ",
      large && [enlargeButton(file.path, large), " "],
      fileLink(file, place, inFolder, "Open the file") || place,
    );
  const title = [h("code", file.path), file.kind !== "missing" && h("span.muted", ` ${bytes(file.size)}`)];
  return disclosure(title, () => [views[file.kind](), foot()], open);
}

function expectedView({ answer, references, chain }) {
  const groups = (all, joint) => all.map((aliases) => aliases.join(" or ")).join(joint);
  const line = (title, text) => h("p", h("b", `${title}: `), text);
  const call = ([tool, given]) => h("li", h("b", tool), argumentList(given));
  return h(
    "div.expected",
    answer && line("Expected answer", groups(answer.whitelist, "; and ")),
    answer?.blacklist.length > 0 && line("It must not say", groups(answer.blacklist, " or ")),
    references.length > 0 &&
      disclosure(counted(references.length, "reference answer"), () => references.map((text) => verbatim(text))),
    chain.length > 0 &&
      disclosure(`Reference solution: ${chain.map(([tool]) => tool).join(", ")}`, () => h("ol", chain.map(call))),
  );
}

/** The task as it was put, with its files and what it expects. */
function requestView(task, { prompt, inputs = [], workspace, inFolder }) {
  const place = (file) => `${workspace}/${file.path}`;
  const name = (file) =>
    h(
      "span",
      fileLink(file, place(file), inFolder, file.path) ||
        (file.text
          ? h("button.link", { onclick: () => enlarge(file.path, h("pre", file.text, file.cut && "…")) }, file.path)
          : file.path),
    );
  const pictures = inputs.filter((file) => file.kind === "image").slice(0, 8);
  const documents = inputs.filter((file) => ["office", "pdf"].includes(file.kind));
  const preview = (file) =>
    disclosure(["Preview ", h("code", file.path)], () => documentView(file, `${task.id}:${file.path}`, inFolder));
  const key = own(answers, task.id);
  return [
    prompt || task.prompt ? verbatim(prompt || task.prompt, "prose") : muted("The user makes the request."),
    pictures.length > 0 &&
      h(
        "div.given",
        pictures.map((file) => pictureView(file, place(file), inFolder)),
      ),
    inputs.length > 0 && h("p.inputs", h("b", "Files:"), inputs.map(name)),
    documents.map(preview),
    key
      ? expectedView(key)
      : task.kind !== "checkpoints" && h("p.footnote", h("code", "report DIR --tasks T"), " adds the expected answer."),
  ];
}
