// A drill's guide tones, round and round, with the singer's pitch over them. Nothing is recorded.
import { el } from "../../../visualizers/web/dom.js";
import { Along, startMusic } from "./along.js";
import { causeOf, INTERRUPTED, Microphone, noMicrophone, say, steadyButton } from "./microphone.js";
import { mounting } from "./mounting.js";
import { PitchView } from "./pitch_view.js";
/** @import { DrillData } from "./data.js" */

const DRILL_READY = "Sing with the tones, and see your pitch as a line. Nothing is recorded.";

class LiveDrill {
  /** @type {Microphone | null} */
  microphone = null;
  gone = false;
  view = new PitchView();
  button = steadyButton("Sing the exercise", () => (this.microphone ? this.stop() : this.start()), { class: "main" });
  status = el("p", { role: "status" }, noMicrophone() ? `${noMicrophone()}.` : DRILL_READY);
  remark = el("small");

  /** @param {ParentNode} parent @param {DrillData} data */
  constructor(parent, { music }) {
    this.music = music;
    this.button.disabled = !!noMicrophone();
    parent.append(el("div", { class: "live" }, this.button, this.view.root, this.status, this.remark));
  }

  /** @param {DrillData} data */
  update({ music }) {
    this.music = music;
  }

  async start() {
    const { music } = this;
    this.button.disabled = true;
    let microphone = null;
    try {
      microphone = await Microphone.open((interrupted) => {
        this.stop();
        if (interrupted) say(this.status, `${INTERRUPTED}. Start again when you are ready.`, true);
      });
      if (this.gone) return microphone.close();
      this.microphone = microphone;
      Object.assign(this.button, { disabled: false, textContent: "Stop the exercise" });
      say(this.status, "Two short chirps come first.");
      const { zero_s, remark, voice } = await startMusic(microphone, music);
      if (microphone.closed) return;
      const { rate_hz } = microphone;
      say(this.status, "The line is your voice. A note turns green when you hit it, or its higher or lower twin (an octave away).");
      say(this.remark, remark);
      this.view.open(new Along(music));
      microphone.hear = (heard) => this.view.add(heard.sung_s - zero_s, voice(heard), heard.samples.length / rate_hz);
    } catch (error) {
      if (microphone?.closed) return;
      this.stop();
      say(this.status, `${causeOf(error)}.`, true);
    }
  }

  stop() {
    this.microphone?.close();
    this.microphone = null;
    this.view.close();
    Object.assign(this.button, { disabled: false, textContent: "Sing the exercise" });
    say(this.status, DRILL_READY);
    say(this.remark, "");
  }

  destroy() {
    this.gone = true;
    this.stop();
  }
}

export default mounting((parent, /** @type {DrillData} */ data) => new LiveDrill(parent, data));
