// Plays exact spans of the take. Times are on the file's own clock.
import { clamp, el, SOUND_EVENT } from "./dom.js";
/** @import { Placed, Span } from "./data.js" */
/** @import { Source } from "./types.js" */

export class Player {
  /** @param {Source} source @param {Span} whole @param {() => void} onChange */
  constructor(source, whole, onChange) {
    this.source = this.recorded = source;
    this.whole = whole;
    this.onChange = onChange;
    this.span = whole;
    this.owner = /** @type {Placed | null} */ (null); // the card whose span is playing
    this.clip = /** @type {Source | null} */ (null); // another sound that stands in for that span
    this.loop = false;
    this.failed = false;
    this.wanted_s = /** @type {number | null} */ (null); // in a sound that has yet to load
    this.audio = el("audio", { preload: "auto" });
    this.audio.onloadedmetadata = () => {
      if (this.wanted_s !== null) this.audio.currentTime = this.wanted_s;
      this.wanted_s = null;
    };
    this.audio.onplay = () => this.follow();
    this.audio.onpause = () => this.onChange();
    this.audio.onended = () => this.finish();
    for (const name of ["playing", "seeked", "ratechange", "timeupdate"]) {
      this.audio.addEventListener(name, () => this.watchEnd());
    }
    this.yield = (/** @type {Event & {detail?: unknown}} */ event) => {
      if (event.detail === this || !this.playing) return;
      this.audio.pause();
      this.onChange(); // the pause event comes later, and two would show as playing
    };
    window.addEventListener(SOUND_EVENT, this.yield);
  }

  get playing() {
    return !this.audio.paused;
  }

  get time_s() {
    return clamp((this.wanted_s ?? this.audio.currentTime) + (this.clip ?? this.source).offset_s, this.whole.start_s, this.whole.end_s);
  }

  /** @param {number} time_s */
  seek(time_s) {
    const source = this.clip ?? this.source;
    const url = source.url();
    if (url && this.audio.src !== url) this.audio.src = url;
    // WebKit can hang if it is given a time before it has read the sound's start.
    this.wanted_s = this.audio.readyState ? null : time_s - source.offset_s;
    if (this.wanted_s === null) this.audio.currentTime = time_s - source.offset_s;
  }

  /** @param {Placed | null} owner @param {Source | null} clip */
  play(span = this.whole, owner = null, from_s = span.start_s, clip = span === this.span ? this.clip : null) {
    window.dispatchEvent(new CustomEvent(SOUND_EVENT, { detail: this }));
    Object.assign(this, { span, owner, clip, failed: false });
    this.seek(from_s);
    this.audio.play().catch((error) => {
      this.failed = error.name !== "AbortError";
      this.onChange();
    });
    this.onChange();
  }

  /** Pressing what is playing stops it. @param {Span} span @param {Placed | null} owner @param {Source | null} clip */
  press(span, owner, clip = null) {
    if (this.playing && this.span === span) this.audio.pause();
    else this.play(span, owner, span.start_s, clip);
  }

  toggle() {
    if (this.playing) this.audio.pause();
    else if (this.time_s < this.span.end_s - 0.05) this.play(this.span, this.owner, this.time_s);
    else this.play(this.loop ? this.span : this.whole, this.loop ? this.owner : null);
  }

  /** Null if the take has no known music. */
  get hasMusic() {
    const { other } = this.recorded;
    return other ? other.has_music === (this.source === other) : null;
  }

  /** With the music or without it, from the same place. */
  switchMix() {
    const { time_s, playing, recorded } = this;
    this.source = this.source === recorded && recorded.other ? recorded.other : recorded;
    if (playing) this.play(this.span, this.owner, time_s);
    else this.seek(time_s);
  }

  /** @param {number} speed */
  setSpeed(speed) {
    this.audio.defaultPlaybackRate = this.audio.playbackRate = speed;
  }

  // `timeupdate` comes only four times a second, so a timer is set for the span's last moment.
  watchEnd() {
    clearTimeout(this.timer);
    if (!this.playing || this.audio.seeking) return;
    const left_ms = (1000 * (this.span.end_s - this.time_s)) / this.audio.playbackRate;
    if (left_ms <= 4) this.finish();
    else this.timer = setTimeout(() => this.watchEnd(), left_ms);
  }

  finish() {
    if (this.loop) this.play(this.span, this.owner);
    else this.audio.pause();
  }

  follow() {
    cancelAnimationFrame(this.frame ?? 0);
    this.onChange();
    if (this.playing) this.frame = requestAnimationFrame(() => this.follow());
  }

  destroy() {
    window.removeEventListener(SOUND_EVENT, this.yield);
    this.audio.pause();
  }
}
