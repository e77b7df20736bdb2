// One turn of practice: its sound is played, and all that the microphone hears meanwhile is kept.
import { Along, musicLevel, rms } from "./along.js";
import { Recording, wavFile } from "./recording.js";
/** @import { TrainerTurn } from "./data.js" */
/** @import { Microphone } from "./microphone.js" */
/** @import { PitchView } from "./pitch_view.js" */

// All heuristic.
const LEAD_S = 0.1; // time to schedule a sound
const FINISHED_S = 0.25; // of silence, once the line is due to be over
const SLOWER = { share: 0.3, more_s: 1.5 }; // by which a singer who goes on may overrun
const EARLY_S = 0.3;

/** @param {TrainerTurn} turn @param {number} at_s */
export function cueAt({ notes, count_s }, at_s) {
  if (!notes.length) return "Join in";
  if (at_s >= notes[0].start_s - EARLY_S) return "Sing";
  return at_s < count_s && count_s > 1 ? "Listen" : "Ready…";
}

/** @param {TrainerTurn} turn @param {number} at_s @param {number} sung_s When a pitch was last heard. */
export function isOver({ notes, music: { end_s } }, at_s, sung_s) {
  const last_s = notes.length ? end_s + SLOWER.more_s + SLOWER.share * (end_s - notes[0].start_s) : end_s;
  return at_s >= last_s || at_s >= Math.max(end_s, sung_s) + FINISHED_S;
}

/** Gives the recording, on the sound's clock. Null if it was ended early, or is not listened to.
 * @param {Microphone} microphone @param {{delay_s: number, gain: number}} delay @param {TrainerTurn} turn
 * @param {PitchView} view @param {(cue: string) => void} onCue @param {AbortSignal} signal @returns {Promise<Blob | null>} */
export async function playTurn(microphone, { delay_s, gain }, turn, view, onCue, signal) {
  const { context, rate_hz } = microphone;
  const buffer = await fetch(turn.music.url ?? "").then(async (reply) => context.decodeAudioData(await reply.arrayBuffer())).catch(() => null);
  if (signal.aborted) return null;
  if (!buffer) throw new DOMException("", "MusicError");
  const [source, played] = [new AudioBufferSourceNode(context, { buffer }), buffer.getChannelData(0)];
  const zero_s = context.currentTime + LEAD_S + delay_s;
  source.connect(context.destination);
  source.start(zero_s - delay_s);
  view.open(new Along(turn.music));
  const recording = new Recording({ rate_hz, due_s: Infinity, max_s: Infinity }, () => {});
  return new Promise((resolve) => {
    const end = (/** @type {Blob | null} */ file) => {
      microphone.hear = () => {};
      resolve(file);
    };
    signal.addEventListener("abort", () => {
      source.stop();
      end(null);
    });
    microphone.hear = ({ samples, first, midi, sung_s }) => {
      const at_s = sung_s - zero_s;
      const cue = cueAt(turn, at_s);
      const is_hers = rms(samples) > 2 * gain * musicLevel(played, buffer.sampleRate, null, at_s); // by 6 dB
      recording.add(samples.subarray(Math.max(Math.round(zero_s * rate_hz) - first, 0)), is_hers && midi !== null);
      view.add(at_s, is_hers && cue !== "Listen" && cue !== "Ready…" ? midi : null, samples.length / rate_hz);
      onCue(cue);
      if (!isOver(turn, recording.elapsed_s, recording.sung_s)) return;
      recording.flush();
      end(turn.notes.length ? wavFile(recording.pieces, rate_hz) : null);
    };
  });
}
