// A benchmark recording: the trainers' reviews, and each model's claims against theirs.

/** @type {Record<string, string>} */
const VERDICTS = {
  STRICT_HIT: "● Strict hit", COARSE_HIT: "◐ Coarse hit", MISS: "○ Miss", CONTRADICT: "✕ Contradicts",
  VALID: "● Valid", WEAK: "◐ Weak", INVALID: "○ Invalid", VOCALLY_INAPPROPRIATE: "✕ Unsafe",
};
/** @type {Record<string, string>} */
const KINDS = { issue: "Issue", strength: "Strength", correction: "Advice" };

/** @param {Trainer} trainer */
function trainerColumn(trainer) {
  return el("section", { class: "column" },
    el("h3", {}, trainer.name),
    el("p", {}, "Top three: ", trainer.top3.map((category, index) => el("span", { class: `tag ${category}` }, `${index + 1}. ${titled(category)}`))),
    trainer.claims.map((claim) => el("article", { class: `said ${claim.kind === "strength" ? "strength" : claim.categories[0]}` },
      el("p", {}, el("b", {}, `${KINDS[claim.kind]}. `), claim.text, " ", claim.categories.map((category) => el("span", { class: `tag polish ${category}` }, titled(category)))),
      prescribed(claim))));
}

/** @param {string | undefined} label @param {boolean} unvalidated */
function verdictLabel(label, unvalidated) {
  return el("b", {}, VERDICTS[label ?? ""] ?? "No verdict", unvalidated && el("small", {}, " unvalidated"));
}

/** @param {Verdict | null} cell @param {Group} group */
function verdictCell(cell, group) {
  if (!cell) return el("td", {}, "No verdict");
  return el("td", { class: cell.label },
    verdictLabel(cell.label, group.unvalidated && cell.label === "STRICT_HIT"),
    cell.matched.map((text) => el("p", {}, `“${text}”`)),
    el("p", { class: "hint" }, cell.reason));
}

/** @param {Graded} column @param {Group} group */
function gradedColumn(column, group) {
  return el("section", { class: "column" },
    el("h4", {}, `${column.name}: its corrections`),
    column.diagnoses.length === 0 && el("p", {}, "It named no fault, so it misses every diagnosis of the trainers."),
    column.corrections.map((each) => el("article", { class: `said ${each.label}` },
      el("p", { class: "hint" }, each.target ? `For: ${each.target}` : "Linked to no diagnosis"),
      el("p", {}, each.text),
      el("p", {}, verdictLabel(each.label, group.unvalidated), " ", el("span", { class: "hint" }, each.reason)))),
    rawReplies(column));
}

/** @param {Group} group @param {Claim[]} issues */
function verdictGroup(group, issues) {
  const heads = group.columns.map((column) => el("th", { scope: "col" }, column.name,
    el("p", { class: "hint" }, `${column.hits} of ${issues.length} hit`)));
  return el("section", { class: "verdicts" },
    el("h3", {}, group.title),
    el("p", { class: "hint" }, group.note),
    group.columns.some((column) => column.diagnoses.length) && el("div", { class: "grid" }, el("table", { style: `min-width: ${13 * (heads.length + 1)}rem` },
      el("thead", {}, el("tr", {}, el("th", { scope: "col" }, "What a trainer diagnosed"), heads)),
      el("tbody", {}, issues.map((issue, row) => el("tr", {},
        el("th", { scope: "row" }, issue.text, el("p", { class: "hint" }, issue.by)),
        group.columns.map((column) => verdictCell(column.cells[row], group))))))),
    el("div", { class: "columns" }, group.columns.map((column) => gradedColumn(column, group))));
}

/** @param {ParentNode} parent @param {ExpertsView} view @param {Source} source */
function mountExperts(parent, view, source) {
  const stage = view.tracks && new Stage({ tracks: view.tracks }, view.lanes, [], source, null);
  const groups = view.groups.map((group) => verdictGroup(group, view.issues));
  const content = [
    el("h2", {}, view.title),
    stage?.timeline.root,
    stage && !view.has_regions && el("p", { class: "hint" }, "This copy of the benchmark has no region that both trainers marked in this recording."),
    el("section", { class: "verdicts" },
      el("h3", {}, "What the trainers said"),
      el("p", {}, view.agreement),
      el("div", { class: "columns trainers", tabindex: 0 }, view.trainers.map(trainerColumn))),
    groups,
    el("footer", {}, el("p", {}, view.credit)),
  ];
  return stage ? stage.mount(parent, ...content) : mountStill(parent, ...content);
}
