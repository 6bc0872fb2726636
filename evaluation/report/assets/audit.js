// What the last audit of the judge found.

function missesList(probe) {
  const item = (miss) => {
    const trial = trialsByNumber[own(data.audit.numbers, miss.dir)];
    const name = `${miss.task}, ${miss.checkpoint}`;
    const score = miss.score === null ? "no verdict" : `scored ${decimal(miss.score)}`;
    return h("li", trial ? trialLink(trial.task, trial.cell, trial, name) : name, `: ${score}. ${miss.reason}`);
  };
  const title = `${capital(probe.name)}: ${counted(probe.misses.length, "wrong verdict")}`;
  return probe.misses.length > 0 && disclosure(title, () => h("ul.notes", probe.misses.map(item)));
}

function agreementsTable({ agreements, against }) {
  const sources = { checks: "The checks", labels: "Your labels", judge: against?.label };
  const kappa = orMissing((value) => value.toFixed(2));
  const columns = [
    ["Against", (each) => sources[each.source]],
    ["Leaves", (each) => whole(each.leaves)],
    ["Agreement (%)", (each) => outOf100(each.share), "strong"],
    ["95% interval", (each) => range(each.share_ci)],
    ["Kappa", (each) => kappa(each.kappa)],
    ["Its interval", (each) => each.kappa_ci?.map(kappa).join(" to ") ?? MISSING],
    ["Judge alone passes", (each) => whole(each.too_kind)],
    ["Judge alone fails", (each) => whole(each.too_harsh)],
    ["No verdict", (each) => whole(each.unanswered)],
  ];
  return agreements.length > 0 && table("The judge's agreement", columns, agreements);
}

function survivalTable({ verdicts, rescored_by }) {
  const columns = [
    ["Harnesses", pairLabel("and")],
    ["Verdict", ({ survives }) => (survives === null ? "unknown" : survives ? "survives" : "changes"), "strong"],
    ["Was", (each) => each.before.verdict, "words"],
    [`Scored by ${rescored_by}`, (each) => each.after.verdict, "words"],
  ];
  return verdicts.length > 0 && table("Verdicts under another judge", columns, verdicts);
}

function auditFinding() {
  const { judge, probes, trials } = data.audit;
  const made = probes.filter((probe) => probe.passed !== null);
  const failed = made.filter((probe) => !probe.passed).map((probe) => probe.name);
  const outcome = failed.length
    ? `fails ${failed.length} of ${counted(made.length, "probe")}: ${failed.join(", ")}`
    : `passes the ${counted(made.length, "probe")} that could be made`;
  return `Audited on ${counted(trials, "trial")}, the judge ${judge.label} ${outcome}.`;
}

function auditSection() {
  const { audit } = data;
  if (!audit) return null;
  const columns = [
    ["Probe", (probe) => h("b", probe.name)],
    ["Result", ({ passed }) => (passed === null ? "not made" : passed ? "✓ passed" : "✗ failed"), "strong"],
    ["Wrong", (probe) => (probe.leaves ? `${whole(probe.wrong)} of ${whole(probe.leaves)}` : MISSING)],
    ["The judge is shown", (probe) => probe.shown, "words"],
    ["Right score", (probe) => probe.expected, "words"],
  ];
  const scoredBy = run.scoring.judge?.name;
  const notes = [
    audit.judge.name !== scoredBy && `The audited judge did not score this run${scoredBy ? `: ${scoredBy} did` : ""}.`,
    ...audit.notes,
  ];
  return section(
    "audit",
    "Can the judge be trusted?",
    `${auditFinding()} The audit is of ${audit.created.slice(0, 10)}.`,
    table("The judge's probes", columns, audit.probes),
    audit.probes.map(missesList),
    agreementsTable(audit),
    survivalTable(audit),
    noteList(notes),
  );
}
