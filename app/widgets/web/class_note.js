// The box for a teacher's note, and the buttons and keys that wait for it to be saved.
import { button, el } from "../../../visualizers/web/dom.js";
import { NOTE_RETRY_MS, NoteKeeper } from "./class_drafts.js";
import { keyAction, keyLegend, playTake } from "./class_keys.js";
import { mounting } from "./mounting.js";
/** @import { Send } from "../../../visualizers/web/types.js" */
/** @import { NoteData } from "./data.js" */

const NOTE_PREVIEW_MS = 600; // heuristic: a pause in typing
const UNSEEN_MS = 600; // heuristic: a press so soon was meant for the student before

/** @param {string} url @param {string} name @returns {Promise<string>} why it failed, if it did */
async function downloadPage(url, name) {
  try {
    const answer = await fetch(url);
    if (answer.status === 409) return await answer.text();
    if (!answer.ok) throw new Error(answer.statusText);
    const href = URL.createObjectURL(await answer.blob());
    el("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    return "";
  } catch {
    return "Vocal Coach cannot be reached, so the page was not made.";
  }
}

/** @param {ParentNode} parent @param {NoteData} first @param {Send} send also runs the app's page again */
function mountNote(parent, first, send) {
  let [data, preview, isOpen] = [first, 0, true];
  const [redraw, drawn_ms] = [() => send({}), performance.now()];
  const status = el("span", { role: "status" }, "It is saved as you type.");
  const box = el("textarea", { rows: 4, maxlength: data.max_chars, oninput: () => keeper.type(box.value) });
  const keeper = new NoteKeeper(data.take, data.note, {
    url: () => data.url,
    show(text) { box.value = text; },
    tell(state, isSaved) {
      status.textContent = state;
      status.className = isSaved ? "" : "problem";
      clearTimeout(preview);
      if (isSaved && isOpen) preview = setTimeout(redraw, NOTE_PREVIEW_MS);
    },
  });
  const download = button("Download this page", async () => {
    download.disabled = true; // also against a double click
    const cause = (await keeper.save()) ? await downloadPage(data.url, data.page_name) : null;
    if (cause != null) Object.assign(status, { textContent: cause || "Downloaded.", className: cause && "problem", hidden: false });
    download.disabled = false;
  }, { class: "plain" });
  const finish = button("Finish, and go on", () => act("finish"), { class: "all" });
  const reuse = el("select", { "aria-label": "Reuse a line of your notes" });
  const add = button("Add", () => {
    if (!reuse.value) return;
    box.value = `${box.value.trimEnd()}\n${reuse.value}`.trimStart();
    keeper.type(box.value);
    box.focus();
  }, { class: "plain" });
  const reusing = el("div", {}, reuse, add);

  /** @param {string} action */
  async function act(action) {
    const { take, seen, cards, is_finished } = data;
    const card = cards[Number(action) - 1];
    if (action === "listen") playTake();
    else if (action === "write") box.focus();
    else if (action === "leave") box.blur();
    else if (action === "next" || action === "previous" || is_finished) {
      if (["next", "previous", "reopen"].includes(action)) tell({ do: action, take });
    } else if (action === "finish") {
      if (performance.now() - drawn_ms > UNSEEN_MS && (await keeper.save())) tell({ do: action, take, seen });
    } else if (card || action === "put back") tell({ do: card ? "reject" : action, take, card });
  }

  /** A redraw must not take its place. @param {object} event */
  function tell(event) {
    clearTimeout(preview);
    send(event);
  }

  /** @param {KeyboardEvent} event */
  function onKey(event) {
    const action = keyAction(event, box);
    if (!action) return;
    event.preventDefault();
    act(action);
  }
  box.value = keeper.draft?.text ?? data.note;
  const retry = setInterval(() => keeper.save(), NOTE_RETRY_MS);
  keeper.save();
  const root = el("div", { class: "class note" }, el("label", {}, "Your note", box), status, reusing, el("div", {}, finish, download), keyLegend());
  parent.append(root);
  addEventListener("keydown", onKey);
  return {
    /** @param {NoteData} next */
    update(next) {
      // Once she has typed here, the box may be ahead of a run of the page that began earlier.
      if (!keeper.hasTyped && !keeper.draft) box.value = keeper.saved = next.note;
      if (!reuse.length || String(next.comments) !== String(data.comments)) {
        reuse.replaceChildren(el("option", { value: "" }, "Reuse a line of your notes"), ...next.comments.map((each) => el("option", { value: each }, each)));
      }
      box.readOnly = finish.hidden = next.is_finished;
      status.hidden = next.is_finished && !keeper.draft && !status.className;
      reusing.hidden = next.is_finished || !next.comments.length;
      data = next;
    },
    destroy() {
      isOpen = false;
      removeEventListener("keydown", onKey);
      clearInterval(retry);
      clearTimeout(preview);
      root.remove();
    },
  };
}

export default mounting((parent, /** @type {NoteData} */ data, send) => mountNote(parent, data, send), (data) => data.take);
