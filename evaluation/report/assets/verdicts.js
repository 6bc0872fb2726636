// The verdicts, and the paired differences behind them.

const byCertainty = (a, b) =>
  (b.winner !== null) - (a.winner !== null) || b.equal - a.equal || Math.abs(b.diff ?? 0) - Math.abs(a.diff ?? 0);

/** A comparison with the harness that is ahead as `a`, which is how its verdict reads. */
function leaderFirst(comparison) {
  const { a, b, diff, wins, losses, stop } = comparison;
  if (!(diff < 0)) return comparison;
  const turned = (each) => ({ ...each, diff: each.diff && -each.diff, ci: [-each.ci[1], -each.ci[0]] });
  const looks = stop?.looks.map(turned);
  return { ...turned(comparison), a: b, b: a, wins: losses, losses: wins, stop: stop && { ...stop, looks } };
}

const reach = Math.ceil(10 * Math.max(0.1, ...summary.comparisons.flatMap((each) => each.ci ?? []).map(Math.abs))) / 10;
const differenceBar = ({ a, diff, ci, winner }) =>
  intervalBar(diff, ci, { from: -reach, to: reach, colour: winner ? colourOf(a) : "var(--muted)", hollow: !winner });
const differenceRuler = () => ruler(`−${Math.round(100 * reach)}`, "0", `+${Math.round(100 * reach)}`);

function verdictCard(comparison) {
  const { verdict, winner, caveats, diff, wins, ties, losses } = comparison;
  const [finding, ...advice] = verdict.split(/(?<=\.) (?=That could be chance|Too few tasks|Nor are they)/);
  const checks = caveats.length
    ? h(
        "ul.caveats",
        caveats.map((caveat) => h("li", h("b", `${capital(caveat.check)}: `), caveat.text)),
      )
    : h("p.controlled", "Same model, tools and budget; the control check found no other difference.");
  return h(
    `li.card.verdict.${winner ? "decided" : ""}`,
    { style: winner && `--edge:${colourOf(winner)}` },
    h("div", h("p.finding", finding), advice.length > 0 && h("p.advice", advice.join(" ")), checks),
    diff !== null &&
      h(
        "div.evidence",
        h("p", h("b", signed(diff)), ` ${wins} won, ${ties} tied, ${losses} lost`),
        differenceBar(comparison),
        differenceRuler(),
      ),
  );
}

function verdictsSection() {
  const shown = models.length > 2 ? 2 : 4;
  const groups = d3.groups(summary.comparisons.map(leaderFirst).sort(byCertainty), (each) => each.model);
  const list = (comparisons) => h("ul.verdicts", comparisons.map(verdictCard));
  const group = ([model, comparisons]) => [
    models.length > 1 && h("h3", model),
    list(comparisons.slice(0, shown)),
    comparisons.length > shown &&
      h(
        "details.more",
        h("summary", counted(comparisons.length - shown, "more comparison")),
        list(comparisons.slice(shown)),
      ),
  ];
  const none = cells.length
    ? "Nothing to compare: a verdict takes two harnesses on one model."
    : "No trial has finished.";
  const notes = [
    ...summary.order_changes.filter((change) => change.confirmed).map((change) => change.text),
    data.audit?.passed === false && auditFinding(),
    ...summary.notes,
  ];
  return section(
    "verdicts",
    "Verdicts",
    null,
    summary.gate && h(`p.card.gate.${summary.gate.result}`, summary.gate.text),
    groups.length ? d3.sort(groups, ([model]) => models.indexOf(model)).map(group) : h("p.card.empty", none),
    noteList(notes),
  );
}

function differencesSection() {
  if (!summary.comparisons.length) return null;
  const p = orMissing((value) => (value < 0.001 ? "<0.001" : value.toFixed(Math.abs(value - 0.05) < 0.001 ? 5 : 3)));
  const columns = (rows) => [
    ["Harnesses", pairLabel("minus")],
    ["Difference", ({ diff }) => signed(diff), "strong"],
    [differenceRuler(), differenceBar, "plot"],
    intervalColumn(rows),
    ["Tasks", (each) => whole(each.tasks)],
    ["Won–tied–lost", ({ wins, ties, losses }) => `${wins}–${ties}–${losses}`],
    ["p", (each) => p(each.p)],
    ["Holm p", (each) => p(each.p_adjusted)],
    ...(summary.margin
      ? [[`Equal within ${+(100 * summary.margin).toFixed(6)}`, (each) => (each.equal ? "yes" : "not shown")]]
      : []),
  ];
  const holder = h("div.stack");
  const show = (model) => {
    const rows = summary.comparisons.filter((each) => model === null || each.model === model);
    const parts = [table("Paired differences", columns(rows), rows.map(leaderFirst)), leadsPart(rows) || []];
    holder.replaceChildren(...parts.flat(Infinity));
  };
  const compared = unique(summary.comparisons.map((each) => each.model));
  const first = summary.comparisons.length > 12 && compared.length > 1 ? compared[0] : null;
  show(first);
  const corrected = summary.comparisons.some((each) => each.ci_level > 0.951);
  return section(
    "differences",
    "Paired differences",
    "Points gained on the same tasks. A filled dot is a verdict, and its interval leaves out zero." +
      (corrected ? ` Intervals are widened to match Holm's correction${stopsEarly ? " and the looks" : ""}.` : ""),
    first !== null && chooser("Model", [...modelChoices(compared), [null, "All"]], first, show),
    holder,
  );
}
