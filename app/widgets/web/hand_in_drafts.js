// Takes that a student has recorded or chosen, and not yet handed in. A recording stays in the
// browser's storage until the server has it.
import { button, el } from "../../../visualizers/web/dom.js";
import { AWAY, worded } from "./hand_in_line.js";
import { keeping } from "./keeping.js";
import { say } from "./microphone.js";
import { wavFile } from "./recording.js";
/** @import { HandInStatus } from "./data.js" */
/** @import { Line } from "./hand_in_line.js" */
/** @import { KeptTake } from "./types.js" */

/** @typedef {{id: string, name: string, file: Blob, music: string, kept?: KeptTake}} Draft */

export class Drafts {
  root = el("div");
  shown = /** @type {Set<string>} */ (new Set());

  /** @param {Line} line @param {HandInStatus} status @param {() => Promise<void>} onHandedIn */
  constructor(line, status, onHandedIn) {
    this.line = line;
    this.status = status;
    this.onHandedIn = onHandedIn;
  }

  /** This link's alone, since the next student may have the same tablet. */
  async recover() {
    for (const take of await keeping.takes()) {
      if (take.place === this.status.place) this.addRecording(take, await keeping.pieces(take));
    }
  }

  /** @param {KeptTake} kept @param {Int16Array<ArrayBuffer>[]} pieces */
  addRecording(kept, pieces) {
    return this.add({ id: kept.id, name: "Recording.wav", file: wavFile(pieces, kept.rate_hz), music: kept.music_id, kept });
  }

  /** The same file goes on from where it stopped. @param {File} file */
  addFile(file) {
    return this.add({ id: `${file.lastModified}-${file.name.slice(-80).replaceAll("/", "")}`, name: file.name, file, music: "" });
  }

  /** @param {Draft} draft */
  add(draft) {
    if (this.shown.has(draft.id)) return null;
    this.shown.add(draft.id);
    const src = URL.createObjectURL(draft.file);
    const state = el("p", { role: "status" }, "Not handed in yet. Listen to it first, if you like.");
    const bar = el("progress", { hidden: "" });
    const drop = async () => {
      this.shown.delete(draft.id);
      card.remove();
      URL.revokeObjectURL(src);
      if (draft.kept) await keeping.erase(draft.kept).catch(() => {});
    };
    const hand = button("Hand in", async () => {
      hand.disabled = remove.disabled = true;
      bar.hidden = false;
      say(state, "Sending. Keep this page open.");
      try {
        await this.line.send(draft, this.status.piece_bytes, (share) => {
          if (share !== null) bar.value = share;
          say(state, share === null ? `${AWAY} Keep this page open: it tries again by itself.` : "Sending. Keep this page open.", share === null);
        });
        await drop();
        await this.onHandedIn();
      } catch (error) {
        say(state, `Not handed in. ${worded(error)}`, true);
        hand.disabled = remove.disabled = false;
        bar.hidden = true;
      }
    }, { class: "main" });
    const remove = button(draft.kept ? "Delete" : "Remove", () => {
      if (!draft.kept || confirm("Delete this recording? It has not been handed in.")) drop();
    });
    const card = el("div", { class: "card" }, el("h3", {}, draft.kept ? "Your recording" : draft.name), el("audio", { controls: "", src, preload: "metadata" }), state, bar,
      el("div", { class: "row" }, hand, remove, draft.kept && el("a", { href: src, download: draft.name }, "Save a copy")));
    this.root.prepend(card);
    return card;
  }
}
