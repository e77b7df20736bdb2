// Written from ../shapes.py by `python -m tests.web.script_types`. Do not edit.
import type { ClassTable } from "../../../visualizers/web/data.js";
import type { ClassTurns } from "../../../visualizers/web/data.js";
import type { ComparisonView } from "../../../visualizers/web/data.js";
import type { ExpertsView } from "../../../visualizers/web/data.js";
import type { LineClips } from "../../../visualizers/web/data.js";
import type { ReviewView } from "../../../visualizers/web/data.js";
import type { RewardView } from "../../../visualizers/web/data.js";
import type { RoundView } from "../../../visualizers/web/data.js";

export interface OtherSound {
  offset_s: number;
  has_music: boolean;
}

export interface TimelineData {
  id: string;
  identity: string;
  view: ReviewView | ComparisonView | ExpertsView | RewardView | RoundView;
  offset_s: number;
  other: OtherSound | null;
  clips: LineClips | null;
}

export interface ProseData {
  text: string;
  tuning_cents: number | null;
}

export interface ClassData {
  id: string;
  view: ClassTable | ClassTurns;
}

export interface NoteData {
  take: string;
  note: string;
  url: string;
  page_name: string;
  max_chars: number;
  is_finished: boolean;
  seen: string;
  cards: string[];
  comments: string[];
}

export interface Receipt {
  take: string;
  arrived_s: number;
  state: "handed in" | "failed" | "released";
  is_typed: boolean;
}

export interface HandInSong {
  words: string;
  has_example: boolean;
  music: string;
}

export interface HandInStatus {
  title: string;
  name: string;
  place: string;
  is_own_link: boolean;
  is_open: boolean;
  takes: Receipt[];
  max_takes: number;
  max_mb: number;
  max_s: number;
  piece_bytes: number;
}

export interface Music {
  url: string | null;
  notes: Cue[];
  lines?: CueLine[];
  loop_s: number[] | null;
  end_s: number;
}

export interface TuneNote {
  start_s: number;
  end_s: number;
  midi: number;
  sure: boolean;
  skipped: boolean;
}

export interface TuneData {
  line: number;
  n_lines: number;
  start_s: number;
  end_s: number;
  words: string;
  why: string;
  notes: TuneNote[];
  with_singer: string;
  can_undo: boolean;
  done_id: string;
  problem: string;
}

export interface DrillData {
  music: Music;
}

export interface MapLine {
  name: string;
  words: string;
  state: string;
  remark: string;
  notes: Cue[];
}

export interface TrainerTurn {
  title: string;
  how: string;
  words: string;
  music: Music;
  notes: Cue[];
  count_s: number;
}

export interface TrainerVerdict {
  is_try: boolean;
  is_right: boolean | null;
  notes: (boolean | null)[];
  advice: string;
}

export interface TrainerReply {
  id: string;
  turn: TrainerTurn | null;
  verdict: TrainerVerdict | null;
  ended: string;
}

export interface TrainerData {
  subject: string;
  url: string;
  piece_bytes: number;
  start: string;
  onward: string;
  status: string;
  tally: string;
  lines: MapLine[];
  reply: TrainerReply | null;
}

export interface VoiceRange {
  low_midi: number | null;
  high_midi: number | null;
}

export interface RecorderData {
  key: string;
  subject: string;
  url: string;
  piece_bytes: number;
  confirmed_id: string;
  is_visitor: boolean;
  max_s: number;
  timed_s: number;
  music: Music | null;
  music_id: string;
  music_semitones: number;
  music_has_singer: boolean;
  takes_music: boolean;
}

export interface Cue {
  start_s: number;
  end_s: number;
  midi: number;
  word: string;
  sure: boolean;
}

export interface CueLine {
  start_s: number;
  end_s: number;
  words: string;
}
