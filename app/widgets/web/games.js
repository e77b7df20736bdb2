// Match a note, and Find my range. The sound never leaves the browser.
import { button, el, noteName } from "../../../visualizers/web/dom.js";
import { OVERTONES } from "../../../visualizers/web/tones.js";
import { FindMyRange, MatchANote, TONE_S } from "./game_rules.js";
import { causeOf, INTERRUPTED, Microphone, noMicrophone, say, steadyButton } from "./microphone.js";
import { mounting } from "./mounting.js";
import { PitchView } from "./pitch_view.js";
/** @import { Send } from "../../../visualizers/web/types.js" */
/** @import { VoiceRange } from "./data.js" */
/** @import { Game } from "./types.js" */

/** @param {number} midi @param {number} rate_hz */
function guideTone(midi, rate_hz) {
  const turn = 2 * Math.PI * 440 * 2 ** ((midi - 69) / 12);
  return Float32Array.from({ length: TONE_S * rate_hz }, (_, at) => {
    const time_s = at / rate_hz;
    const level = 0.3 * Math.min(1, time_s / 0.03, (TONE_S - time_s) / 0.08);
    return level * OVERTONES.reduce((sum, weight, index) => sum + weight * Math.sin((index + 1) * turn * time_s), 0);
  });
}

class Games {
  /** @type {Microphone | null} */
  microphone = null;
  /** @type {Game | null} */
  game = null;
  send = /** @type {Send} */ (() => {});
  starting = false;
  gone = false;
  view = new PitchView();
  cue = el("strong", { class: "cue" });
  status = el("p", { role: "status" }, noMicrophone() && `${noMicrophone()}.`);
  known = el("p");
  action = steadyButton("", () => {
    this.game?.act();
    this.show();
  }, { class: "main" });
  forget = button("Forget my range", () => this.send({ low_midi: null, high_midi: null }));
  playing = el("div", { class: "row choices", hidden: "" }, button("Stop the game", () => this.stop()), this.action);
  menu = el("div", { class: "row choices" },
    button("Match a note", () => this.start(new MatchANote((midi) => this.play(midi), this.range)), { class: "main", disabled: !!noMicrophone() }),
    button("Find my range", () => this.start(new FindMyRange((range) => this.send(range))), { class: "main", disabled: !!noMicrophone() }),
    this.forget);

  /** @param {ParentNode} parent @param {VoiceRange} range */
  constructor(parent, range) {
    this.range = range;
    parent.append(el("div", { class: "live games" }, this.menu, this.cue, this.status, this.view.root, this.playing, this.known));
  }

  /** @param {VoiceRange} range @param {Send} send */
  update(range, send) {
    Object.assign(this, { range, send });
    const { low_midi, high_midi } = range;
    this.forget.hidden = !low_midi;
    say(this.known, low_midi && high_midi
      ? `Your comfortable range is ${noteName(low_midi)} to ${noteName(high_midi)}. Exercises and suggested keys now fit it.`
      : "Two games of about a minute. The first teaches you to sing a note that you hear. The second finds how low and high you can sing, so that exercises and songs fit your voice. Nothing is recorded.");
    if (!low_midi && this.game instanceof FindMyRange && this.game.done) say(this.cue, "");
  }

  /** @param {number} midi */
  play(midi) {
    this.microphone?.play(guideTone(midi, this.microphone.rate_hz), 0);
  }

  /** @param {Game} game */
  async start(game) {
    if (this.starting) return;
    this.starting = true;
    say(this.status, "Waiting for the microphone…");
    try {
      const microphone = await Microphone.open((interrupted) => {
        this.stop();
        if (interrupted) say(this.status, `${INTERRUPTED}. Start again when you are ready.`, true);
      });
      if (this.gone) return microphone.close();
      Object.assign(this, { microphone, game });
      this.show();
      this.view.open();
      microphone.hear = ({ samples, midi, sung_s }) => {
        game.hear(sung_s, midi);
        this.view.add(sung_s, midi, samples.length / microphone.rate_hz);
        if (this.playing.checkVisibility?.() === false) this.stop(); // its panel was folded away
        else this.show();
      };
    } catch (error) {
      say(this.status, `${causeOf(error)}.`, true);
    } finally {
      this.starting = false;
    }
  }

  show() {
    if (!this.game) return;
    const { cue, text, action, target, done } = this.game;
    if (done) this.stop();
    else this.arrange(true);
    this.view.target = target;
    this.action.hidden = !action;
    say(this.action, action);
    say(this.cue, cue);
    say(this.status, text);
  }

  /** @param {boolean} playing */
  arrange(playing) {
    this.menu.hidden = this.known.hidden = playing;
    this.playing.hidden = !playing;
  }

  stop() {
    this.microphone?.close();
    this.microphone = null;
    this.view.close();
    this.arrange(false);
    for (const node of [this.cue, this.status]) say(node, "");
  }

  destroy() {
    this.gone = true;
    this.stop();
  }
}

export default mounting((parent, /** @type {VoiceRange} */ data) => new Games(parent, data));
