// The recorder's finished take: sending it, saving it, and finding it again after a reload.
import { button, clock, el } from "../../../visualizers/web/dom.js";
import { keeping } from "./keeping.js";
import { steadyButton } from "./microphone.js";
import { wavFile } from "./recording.js";
import { sendTake } from "./sending.js";
/** @import { Send } from "../../../visualizers/web/types.js" */
/** @import { RecorderData } from "./data.js" */
/** @import { KeptTake } from "./types.js" */

export class Outbox {
  announce = /** @type {Send} */ (() => {});
  /** @type {{take: KeptTake, discarded: boolean} | null} */
  sending = null;
  closed = false;
  save = el("a", { download: "recording.wav", hidden: "" }, "Save the recording");
  accept = button("Review it", () => {}, { hidden: "" });
  discard = steadyButton("Discard it", () => this.onDiscard(), { hidden: "" });
  root = el("div", { class: "row choices" }, this.accept, this.save, this.discard);
  onDiscard = () => {};

  /** @param {RecorderData} data @param {(text: string, urgent?: boolean) => void} report An empty text means done. */
  constructor(data, report) {
    this.data = data;
    this.report = report;
  }

  get place() {
    return `${location.pathname} ${this.data.key} ${this.data.subject}`;
  }

  /** While the page has this class, page.css hides the last take's results. @param {boolean} unsent */
  hideResults(unsent) {
    document.body.classList.toggle(`unsent-${this.data.key}`, unsent);
  }

  /** @param {Blob | null} wav */
  offerSaving(wav) {
    URL.revokeObjectURL(this.save.href);
    if (wav) this.save.href = URL.createObjectURL(wav);
    this.save.hidden = !wav;
  }

  /** @param {KeptTake} take @param {Int16Array<ArrayBuffer>[]} pieces @param {() => void} unlock @param {boolean} stored */
  async send(take, pieces, unlock, stored = true) {
    const sending = { take, discarded: false };
    const safe = stored ? "It is kept in this browser, even if you reload," : "Keep this page open or save it: it is held only here,";
    const stuck = (/** @type {boolean} */ is) => {
      this.discard.hidden = !is;
      if (is) this.report(`The recording has not reached Vocal Coach yet. ${safe} and is sent again until it arrives.`, true);
    };
    this.sending = sending;
    this.onDiscard = () => {
      sending.discarded = true;
      keeping.erase(take).catch(() => {});
      this.offerSaving(null);
      this.finish();
    };
    this.hideResults(true);
    this.offerSaving(wavFile(pieces, take.rate_hz));
    this.report("Sending the recording…");
    const { music, music_id, interrupted } = take;
    const wav = wavFile(pieces, take.rate_hz, take.loop_s, take.round);
    let [asked, sent] = [0, wav];
    // The music follows the take if the server no longer has it, as after a restart.
    const content = () => {
      if (music && sent === wav && this.data.takes_music && music_id !== this.data.music_id) sent = new Blob([wav, music.file]);
      return sent;
    };
    const confirmed = await sendTake(take.id, content, {
      address: () => this.data,
      wanted: () => !this.closed && !sending.discarded,
      wait: (ms) => new Promise((resolve) => setTimeout(resolve, ms)),
      announce: (event) => {
        if (asked++) stuck(true);
        this.announce({ ...event, wav_bytes: wav.size, music_id, music_semitones: music?.semitones, music_has_singer: music?.has_singer, interrupted });
      },
      progress: (share) => {
        if (this.sending !== sending || share === 1) return;
        stuck(share === null);
        if (share !== null) this.report(`Sending the recording… ${Math.round(100 * share)}%`);
      },
    });
    if (confirmed) await keeping.erase(take).catch(() => {});
    unlock();
  }

  /** The page that names this take as confirmed no longer shows an older one. @param {RecorderData} data */
  update(data) {
    this.data = data;
    if (this.sending?.take.id === data.confirmed_id) this.finish();
  }

  finish() {
    this.sending = null;
    this.accept.hidden = this.discard.hidden = true;
    this.hideResults(false);
    this.report("");
  }

  /** Sends what this tab left unsent here. Any other take is offered, or erased where people share a browser.
   * @param {() => boolean} isFree */
  async recover(isFree) {
    for (const take of await keeping.takes()) {
      const [ours, here] = [keeping.isOurs(take), take.place === this.place];
      if (!here && this.data.subject) continue;
      const unlock = await keeping.lock(take, ours && here);
      if (!unlock) continue;
      const pieces = await keeping.pieces(take);
      if (!pieces.length || (!ours && this.data.is_visitor) || take.id === this.data.confirmed_id) await keeping.erase(take);
      else if (!this.closed && isFree()) {
        if (ours && here) return this.send(take, pieces, unlock);
        unlock();
        return this.offer(take, pieces);
      }
      unlock();
    }
  }

  /** @param {KeptTake} take @param {Int16Array<ArrayBuffer>[]} pieces */
  offer(take, pieces) {
    const count = pieces.reduce((sum, piece) => sum + piece.length, 0);
    this.report(`An earlier recording, ${clock(count / take.rate_hz)} long, was never reviewed.`, true);
    this.offerSaving(wavFile(pieces, take.rate_hz));
    this.accept.hidden = this.discard.hidden = false;
    this.accept.onclick = async () => {
      this.accept.hidden = this.discard.hidden = true;
      const unlock = await keeping.lock(take, false);
      if (unlock) this.send(take, pieces, unlock);
      else this.finish();
    };
    this.onDiscard = () => {
      keeping.erase(take);
      this.offerSaving(null);
      this.finish();
    };
  }

  close() {
    this.closed = true;
    this.hideResults(false);
    this.offerSaving(null);
  }
}
