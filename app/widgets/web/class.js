// The Class page's table, and a phrase from each singer in turn.
import { button, el, titled } from "../../../visualizers/web/dom.js";
import { Player } from "../../../visualizers/web/player.js";
import { sendHeldNotes } from "./class_drafts.js";
import { mounting } from "./mounting.js";
/** @import { ClassRow, ClassTable, ClassTurns } from "../../../visualizers/web/data.js" */
/** @import { Child, Send } from "../../../visualizers/web/types.js" */
/** @import { ClassData } from "./data.js" */

/** @typedef {{title: string, kind: string, value(row: ClassRow): string | number | null, cell(row: ClassRow): Child}} ClassColumn */

const UNMEASURED = "–";
const ORDER_KEY = "vocal-coach-class-order";

/** The column that she last sorted by. It outlasts the table and a reload, where the browser stores things.
 * @returns {{title: string, way: number}} */
function chosenOrder() {
  const usual = { title: "Student", way: 1 };
  try { return { ...usual, ...JSON.parse(localStorage.getItem(ORDER_KEY) ?? "{}") }; } catch { return usual; }
}

/** @param {number | null} mark */
function markCell(mark) {
  const level = mark == null ? "" : mark < 2.5 ? "low" : mark < 3.5 ? "middle" : "high";
  return el("span", { class: `mark ${level}` }, mark?.toFixed(1) ?? UNMEASURED);
}

/** @param {ClassRow} row */
function changeCell({ change, is_ordinary, since }) {
  if (change == null) return UNMEASURED;
  const sign = is_ordinary ? "≈" : change > 0 ? "▲" : "▼";
  return [`${sign} ${change < 0 ? "−" : "+"}${Math.abs(change).toFixed(1)}`, since && el("small", {}, `since ${since}`)];
}

/** @param {ClassTable} view @param {Send} send @returns {ClassColumn[]} */
function classColumns(view, send) {
  /** @param {ClassRow} row */
  const name = (row) => [row.take ? button(row.student, () => send({ take: row.take })) : row.student, row.is_edited && el("small", {}, "✎ with your changes")];
  return [
    { title: "Student", kind: "student", value: (row) => row.student, cell: name },
    { title: "Review", kind: "state", value: (row) => row.state, cell: (row) => [titled(row.state.toUpperCase() || "NONE YET"), row.would_differ && el("small", { class: "problem" }, "would differ now")] },
    { title: "Score", kind: "total", value: (row) => row.score, cell: (row) => markCell(row.score) },
    { title: "Change", kind: "total", value: (row) => row.change, cell: changeCell },
    { title: "Notes hit", kind: "total", value: (row) => row.notes_hit, cell: (row) => (row.notes_hit == null ? UNMEASURED : `${row.notes_hit}%`) },
    ...view.areas.map((title, n) => /** @type {ClassColumn} */ ({ title, kind: "area", value: (row) => row.marks[n], cell: (row) => markCell(row.marks[n]) })),
    { title: "First to fix", kind: "fix", value: (row) => row.first_fix, cell: (row) => [row.first_fix, row.problem && el("small", { class: "problem" }, row.problem)] },
  ];
}

/** @param {ParentNode} parent @param {ClassTable} view @param {Send} send */
function mountClassTable(parent, view, send) {
  const columns = classColumns(view, send);
  const body = el("tbody");
  const classOrder = chosenOrder();
  const heads = columns.map(({ title, kind }) => el("th", { scope: "col", class: kind }, button(title, () => {
    Object.assign(classOrder, { title, way: classOrder.title === title ? -classOrder.way : 1 });
    fill();
    try { localStorage.setItem(ORDER_KEY, JSON.stringify(classOrder)); } catch { /* it lasts as long as the table */ }
  })));
  function fill() {
    const at = Math.max(columns.findIndex(({ title }) => title === classOrder.title), 0);
    for (const [n, head] of heads.entries()) head.ariaSort = n !== at ? null : classOrder.way > 0 ? "ascending" : "descending";
    const rows = [...view.rows].sort((one, other) => {
      const [a, b] = [one, other].map(columns[at].value);
      if (a == null || b == null) return Number(a == null) - Number(b == null);
      return classOrder.way * (typeof a === "string" ? a.localeCompare(String(b), undefined, { numeric: true }) : a - Number(b));
    });
    body.replaceChildren(...rows.map((row) => el("tr", { class: row.state === "not handed in" && "absent" }, columns.map(({ title, kind, cell }) => el("td", { class: kind, "data-title": title }, cell(row))))));
  }
  fill();
  const root = el("div", { class: "class" }, el("table", {}, el("thead", {}, el("tr", {}, heads)), body),
    el("p", {}, `Press a name to finish that review. Marks are out of 5, and ${UNMEASURED} could not be measured. Change is in the score, since the student's last take; ≈ is within a singer's ordinary ups and downs.`));
  parent.append(root);
  sendHeldNotes(view.notes);
  return () => root.remove();
}

/** @param {ParentNode} parent @param {ClassTurns} view */
function mountClassTurns(parent, { turns }) {
  const whole = { start_s: 0, end_s: turns[turns.length - 1].end_s };
  const url = () => /** @type {HTMLAudioElement | null} */ (document.querySelector(".st-key-take_sound audio"))?.src;
  const player = new Player({ url, offset_s: 0 }, whole, () => {
    const now_s = Math.min(player.time_s + 0.01, player.span.end_s - 0.01);
    all.textContent = player.playing && player.span === whole ? "Stop" : "Play everyone in turn";
    for (const [n, each] of buttons.entries()) each.ariaPressed = String(player.playing && turns[n].start_s <= now_s && now_s < turns[n].end_s);
  });
  const all = button("Play everyone in turn", () => player.press(whole, null), { class: "all" });
  const buttons = turns.map((turn) => button([turn.name, turn.is_wrong && el("small", { class: "problem" }, "gets it wrong")], () => player.press(turn, null)));
  const root = el("div", { class: "class" }, all, el("div", { class: "turns" }, buttons), player.audio);
  parent.append(root);
  return () => {
    player.destroy();
    root.remove();
  };
}

export default mounting(
  (parent, /** @type {ClassData} */ { view }, send) => ({ destroy: view.kind === "table" ? mountClassTable(parent, view, send) : mountClassTurns(parent, view) }),
  (data) => data.id);
