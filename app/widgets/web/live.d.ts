// The data that app/widgets/live.py hands to the scripts that listen, and what they hand to each other.

interface Cue extends Span { midi: number; word: string }
interface Music { url: string | null; notes: Cue[]; loop_s: number[] | null; end_s: number }
interface VoiceRange { low_midi: number | null; high_midi: number | null }
interface RecorderData {
  key: string; subject: string; url: string; piece_bytes: number; confirmed_id: string; is_visitor: boolean;
  max_s: number; timed_s: number; music: Music | null; music_id: string; music_semitones: number; takes_music: boolean;
}

interface Listener<Data> { update(data: Data, send: Send): void; destroy(): void }
/** `first` counts samples, and `sung_s` seconds, on the microphone's clock. */
interface Heard { samples: Float32Array; first: number; midi: number | null; sung_s: number }
interface Delay { delay_s: number; gain: number; source: "measured" | "earlier" | "browser" }
/** `voice` is the pitch that was heard, unless it may be only the speaker's. */
interface Playing { zero_s: number; file?: ArrayBuffer; remark: string; voice(heard: Heard): number | null }
interface ShownNote extends Cue { id: string; hit: boolean }
/** `round` is the time round a loop that is reviewed. `music` is the very file that was played. */
interface KeptTake {
  id: string; place: string; music_id: string; rate_hz: number; loop_s: number[] | null;
  round?: number; interrupted?: boolean; music?: { file: ArrayBuffer; semitones: number };
}
interface Sheet {
  pen: CanvasRenderingContext2D; width: number; floor: number; row: number; ink: string; fontFamily: string;
  x(at_s: number): number; y(midi: number): number;
}
/** What sending needs of the page. `progress` gets null while the server cannot be reached. */
interface Line {
  address(): { url: string; piece_bytes: number }; wanted(): boolean; wait(ms: number): Promise<void>;
  announce: Send; progress(share: number | null): void;
}
interface Game {
  cue: string; text: string; action: string; done: boolean; target: { midi: number; hit: boolean } | null;
  hear(at_s: number, midi: number | null): void; act(): void;
}

/** tracker.js and tap.js as text, and what a worklet finds in its scope. */
declare const WORKLET: string;
declare const sampleRate: number;
declare const currentFrame: number;
declare class AudioWorkletProcessor { port: MessagePort }
declare function registerProcessor(name: string, kind: new () => AudioWorkletProcessor): void;
