// The rules of the two games. Each is told the pitch as it is sung, and says what to show and play.
import { clamp, noteName } from "../../../visualizers/web/dom.js";
import { fold, HIT_SEMITONES } from "./along.js";
/** @import { VoiceRange } from "./data.js" */
/** @import { Game } from "./types.js" */

const HOLD_S = 0.6; // heuristic: longer than a slide rests on any note
const HOLD_SEMITONES = 0.8; // heuristic: allows vibrato and a beginner's wobble
const HOLD_SHARE = 0.8; // heuristic: allows a few wild frames
const CUE_S = 0.25; // heuristic: about one cycle of vibrato
export const TONE_S = 1.2; // heuristic
const AFTER_TONE_S = 0.5; // heuristic: a slow speaker and the room still sound it
const STUCK_S = 8; // heuristic: by then the note is forgotten
const STEPS = [0, 2, 0, -2, 3]; // heuristic: semitones from the singer's own note
const MIN_RANGE = 5; // heuristic: semitones, less than which is no range to fit anything to

/** The last moments of singing. */
class Lately {
  frames = /** @type {{at_s: number, midi: number | null}[]} */ ([]);

  /** @param {number} at_s @param {number | null} midi */
  add(at_s, midi) {
    this.frames = [...this.frames.filter((frame) => frame.at_s > at_s - 2 * HOLD_S), { at_s, midi }];
  }

  /** The pitch that was kept for this long, or null. @param {number} length_s */
  held(length_s, semitones = HOLD_SEMITONES) {
    const from_s = (this.frames.at(-1)?.at_s ?? 0) - length_s;
    if (!(this.frames[0]?.at_s <= from_s)) return null;
    const frames = this.frames.filter((frame) => frame.at_s > from_s);
    const pitches = frames.flatMap((frame) => frame.midi ?? []).sort((one, other) => one - other);
    const near = pitches.filter((midi) => Math.abs(midi - pitches[pitches.length >> 1]) <= semitones);
    return near.length >= HOLD_SHARE * frames.length ? near.reduce((sum, midi) => sum + midi) / near.length : null;
  }
}

/** @implements {Game} */
export class MatchANote {
  lately = new Lately();
  target = /** @type {{midi: number, hit: boolean} | null} */ (null);
  cue = "Sing “ah”";
  text = "Hold any note that feels easy. The game starts from there.";
  action = "";
  done = false;
  home = 0;
  matched = 0;
  now_s = 0;
  played_s = -Infinity;

  /** @param {(midi: number) => void} play @param {VoiceRange} range */
  constructor(play, range) {
    this.play = play;
    this.range = range;
  }

  /** @param {number} at_s @param {number | null} midi */
  hear(at_s, midi) {
    this.now_s = at_s;
    if (this.done || at_s < this.played_s + TONE_S + AFTER_TONE_S) return;
    this.lately.add(at_s, midi);
    const [held, sung] = [this.lately.held(HOLD_S), this.lately.held(CUE_S, 3)];
    if (!this.target || this.target.hit) {
      if (!this.target && held === null) return;
      this.home ||= Math.round(held ?? 0);
      return this.next();
    }
    const aim = this.target.midi;
    if (held !== null && Math.abs(fold(held, aim) - aim) <= HIT_SEMITONES) return this.hit(this.target);
    if (sung === null) {
      if (midi === null) this.cue = "Your turn";
      return;
    }
    // Close to the note in another octave is close. Otherwise the plain direction is the least confusing.
    const away = Math.abs(fold(sung, aim) - aim) < 2 ? fold(sung, aim) - aim : sung - aim;
    this.cue = Math.abs(away) <= HIT_SEMITONES ? "Hold it" : away < 0 ? "↑ Higher" : "↓ Lower";
    if (at_s > this.played_s + STUCK_S && Math.abs(away) > HIT_SEMITONES) this.act();
  }

  /** @param {{midi: number, hit: boolean}} target */
  hit(target) {
    target.hit = true;
    this.done = ++this.matched === STEPS.length;
    this.cue = this.done ? "Well done" : "✓ That is it";
    this.action = "";
    this.played_s = this.now_s - AFTER_TONE_S; // a moment to breathe
    if (this.done) this.text = `You matched all ${STEPS.length} notes. Play again from another note, or sing a song.`;
  }

  next() {
    const { low_midi, high_midi } = this.range;
    const midi = clamp(this.home + STEPS[this.matched], Math.min(low_midi ?? 0, this.home), Math.max(high_midi ?? 127, this.home));
    this.target = { midi, hit: false };
    this.text = `Note ${this.matched + 1} of ${STEPS.length}: ${noteName(midi)}. Listen, then sing it. Slide until your line lies on the bar.`;
    this.action = "Hear it again";
    this.act();
  }

  act() {
    if (!this.target) return;
    Object.assign(this, { cue: "Listen", played_s: this.now_s, lately: new Lately() });
    this.play(this.target.midi);
  }
}

/** The note held last counts, not the furthest, so a singer may go too far and come back. @implements {Game} */
export class FindMyRange {
  lately = new Lately();
  target = /** @type {{midi: number, hit: boolean} | null} */ (null);
  cue = "↓ Slide down";
  text = "Sing “ah” on an easy note and slide slowly down. Hold the lowest note that is still clear and comfortable, then press the button.";
  action = "";
  done = false;
  low_midi = 0;

  /** @param {(range: VoiceRange) => void} found */
  constructor(found) {
    this.found = found;
  }

  /** @param {number} at_s @param {number | null} midi */
  hear(at_s, midi) {
    this.lately.add(at_s, midi);
    const held = this.lately.held(HOLD_S);
    if (held === null || (this.low_midi && Math.round(held) < this.low_midi + MIN_RANGE)) return;
    this.target = { midi: Math.round(held), hit: true };
    this.action = `${noteName(held)} is my ${this.low_midi ? "highest" : "lowest"}`;
  }

  act() {
    if (!this.target) return;
    const { midi } = this.target;
    Object.assign(this, { target: null, action: "", lately: new Lately(), done: !!this.low_midi });
    if (this.done) {
      this.cue = `${noteName(this.low_midi)} to ${noteName(midi)}`;
      this.text = "";
      return this.found({ low_midi: this.low_midi, high_midi: midi });
    }
    this.low_midi = midi;
    this.cue = "↑ Slide up";
    this.text = `Now slide slowly up, to ${noteName(midi + MIN_RANGE)} or beyond. Stop before it feels tight, hold that note, then press the button. Never push.`;
  }
}
