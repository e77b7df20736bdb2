// A teacher's note waits in the browser's own storage, from each keystroke until the server has it.

/** `seen` holds each note that the server may have from this box.
 * @typedef {{text: string, seen: string[]}} NoteDraft */
/** @typedef {{url(): string, show(text: string): void, tell(state: string, isSaved: boolean): void}} NoteBox */

export const NOTE_RETRY_MS = 2000; // heuristic
const NOTE_AWAY = "Vocal Coach cannot be reached. This browser keeps the note until it can.";

export class NoteKeeper {
  /** @type {NoteDraft | null} */
  draft = null;
  /** @type {Promise<boolean> | null} */
  sending = null;
  hasTyped = false;
  isFailing = false; // then a timer tries again, and not each keystroke

  /** @param {string} take @param {string} saved @param {NoteBox} box */
  constructor(take, saved, box) {
    this.key = `vocal-coach-note ${take}`;
    this.saved = saved;
    this.box = box;
    try { this.draft = JSON.parse(localStorage.getItem(this.key) ?? "null"); } catch { /* the browser stores nothing */ }
  }

  /** @param {NoteDraft | null} draft */
  hold(draft) {
    this.draft = draft;
    this.hasTyped = true;
    try {
      if (draft) localStorage.setItem(this.key, JSON.stringify(draft));
      else localStorage.removeItem(this.key);
    } catch { /* then only this page has it */ }
  }

  /** @param {string} text */
  type(text) {
    this.hold({ text, seen: this.draft?.seen ?? [this.saved] });
    if (!this.isFailing) this.save();
  }

  /** One request at a time, so that they cannot overtake each other. True once all is saved. */
  save() {
    this.sending ??= this.sendAll().then((isSaved) => {
      Object.assign(this, { sending: null, isFailing: !isSaved });
      return isSaved;
    });
    return this.sending;
  }

  async sendAll() {
    while (this.draft) {
      const { text, seen } = this.draft;
      const body = JSON.stringify({ text, seen });
      // If the answer is lost, the server may have this text all the same.
      this.hold({ text, seen: [...new Set([...seen, text])] });
      try {
        const answer = await fetch(this.box.url(), { method: "POST", body, headers: { "Content-Type": "application/json" } });
        if (answer.status === 409) {
          this.box.tell(`Not saved. ${await answer.text()}`, false);
          return false;
        }
        if (!answer.ok) throw new Error(answer.statusText);
        this.confirm(text, (await answer.json()).note);
      } catch {
        this.box.tell(NOTE_AWAY, false);
        return false;
      }
    }
    return true;
  }

  /** @param {string} sent @param {string} note as it is saved, perhaps under one from another window */
  confirm(sent, note) {
    const above = note.slice(0, note.length - sent.trim().length);
    const typed = this.draft?.text ?? sent;
    this.saved = note;
    this.hold(typed === sent ? null : { text: above + typed, seen: [note] });
    if (above) this.box.show(above + typed);
    if (!this.draft) this.box.tell(above ? "Saved, under a note from another window." : "Saved.", true);
  }
}

/** A restart opens on the table, whose downloads must have what she typed while the app was away.
 * @param {Record<string, string>} addresses by take */
export function sendHeldNotes(addresses) {
  for (const [take, url] of Object.entries(addresses)) new NoteKeeper(take, "", { url: () => url, show() {}, tell() {} }).save();
}
