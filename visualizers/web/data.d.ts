// Written from ../shapes.py by `python -m tests.web.script_types`. Do not edit.

export interface Span {
  start_s: number;
  end_s: number;
}

export interface Excluded {
  start_s: number;
  end_s: number;
  heard: string;
}

export interface Melody {
  title: string;
  headline: string;
  detail: string;
  notes: Target[];
}

export interface Claim {
  text: string;
  kind: string;
  categories: string[];
  by: string;
  about: string;
  prescribed: string[];
}

export interface Placed {
  category: "PITCH" | "RHYTHM" | "DICTION" | "BREATH" | "PHONATION" | "TECHNIQUE" | "EXPRESSION" | null;
  regions: Span[];
  check?: Check | null;
}

export interface Item {
  category: "PITCH" | "RHYTHM" | "DICTION" | "BREATH" | "PHONATION" | "TECHNIQUE" | "EXPRESSION" | null;
  regions: Span[];
  check?: Check | null;
  text: string;
  plain?: string | null;
  evidence?: Evidence[];
  confidence?: number | null;
}

export interface Mark {
  category: "PITCH" | "RHYTHM" | "DICTION" | "BREATH" | "PHONATION" | "TECHNIQUE" | "EXPRESSION" | null;
  regions: Span[];
  check?: Check | null;
  heading: string;
  severity: "major" | "minor" | "polish" | null;
  number?: number;
}

export interface Card {
  category: "PITCH" | "RHYTHM" | "DICTION" | "BREATH" | "PHONATION" | "TECHNIQUE" | "EXPRESSION" | null;
  regions: Span[];
  check?: Check | null;
  text: string;
  plain?: string | null;
  evidence?: Evidence[];
  confidence?: number | null;
  heading: string;
  severity: "major" | "minor" | "polish" | null;
  number?: number;
  exercise: string | null;
  issue?: string | null;
  pattern?: "high_notes" | "low_notes" | "long_notes" | "after_a_leap" | "phrase_ends" | "late_in_the_song" | null;
  by_teacher?: boolean;
  actions?: Record<string, string>;
  similar?: Claim[];
}

export interface Lane {
  cards: Mark[];
  label?: string;
  heard?: Span[];
  shown?: number;
}

export interface Staged {
  tracks: Tracks;
  melody?: Melody | null;
  words?: Word[];
}

export interface Cautions {
  cautions: string[];
  caveat?: string | null;
  made_by?: string | null;
  similar_credit?: string;
}

export interface Review {
  cards: Card[];
  strengths?: Item[];
  heard?: Span[];
  score?: number | null;
  spent?: string | null;
  scorecard?: Section[] | null;
  warnings?: string[];
  raw_replies?: string[];
  given_measurements?: boolean;
}

export interface ReviewView {
  cards: Card[];
  strengths?: Item[];
  heard?: Span[];
  score?: number | null;
  spent?: string | null;
  scorecard?: Section[] | null;
  warnings?: string[];
  raw_replies?: string[];
  given_measurements?: boolean;
  tracks: Tracks;
  melody?: Melody | null;
  words?: Word[];
  cautions: string[];
  caveat?: string | null;
  made_by?: string | null;
  similar_credit?: string;
  kind?: "kept";
  take: TakeInfo;
  preferences: string;
  on_purpose: string[];
  other_song: string | null;
  verdict: string | null;
  areas: Record<string, Area>;
  excluded: Excluded[];
  phrases: Phrase[];
  slots: number;
  model?: string;
  top3?: ("PITCH" | "RHYTHM" | "DICTION" | "BREATH" | "PHONATION" | "TECHNIQUE" | "EXPRESSION")[];
  teacher_note?: string;
  demonstrated?: (Span | null)[];
}

export interface ReportView {
  cards: Card[];
  strengths?: Item[];
  heard?: Span[];
  score?: number | null;
  spent?: string | null;
  scorecard?: Section[] | null;
  warnings?: string[];
  raw_replies?: string[];
  given_measurements?: boolean;
  tracks: Tracks;
  melody?: Melody | null;
  words?: Word[];
  cautions: string[];
  caveat?: string | null;
  made_by?: string | null;
  similar_credit?: string;
  kind?: "kept";
  take: TakeInfo;
  preferences: string;
  on_purpose: string[];
  other_song: string | null;
  verdict: string | null;
  areas: Record<string, Area>;
  excluded: Excluded[];
  phrases: Phrase[];
  slots: number;
  model?: string;
  top3?: ("PITCH" | "RHYTHM" | "DICTION" | "BREATH" | "PHONATION" | "TECHNIQUE" | "EXPRESSION")[];
  teacher_note?: string;
  demonstrated?: (Span | null)[];
  other_has_music: boolean | null;
}

export interface LineClips {
  line: number;
  fixed: string | null;
  reference: string | null;
  reference_s: number;
}

export interface Column {
  cards: Card[];
  strengths?: Item[];
  heard?: Span[];
  score?: number | null;
  spent?: string | null;
  scorecard?: Section[] | null;
  warnings?: string[];
  raw_replies?: string[];
  given_measurements?: boolean;
  name: string;
  picked: boolean;
  caveat?: string | null;
  error?: string | null;
  stage?: string;
}

export interface ComparisonView {
  tracks: Tracks;
  melody?: Melody | null;
  words?: Word[];
  cautions: string[];
  caveat?: string | null;
  made_by?: string | null;
  similar_credit?: string;
  kind: "comparison";
  take: TakeInfo;
  columns: Column[];
  slots: number;
  blind: boolean;
  saved_on: string | null;
}

export interface Trainer {
  name: string;
  top3: string[];
  quotes: string[];
  claims: Claim[];
}

export interface Verdict {
  label: string;
  reason: string;
  matched: string[];
}

export interface Judged {
  by: string;
  hits: number;
  cells: (Verdict | null)[];
}

export interface Advice {
  text: string;
  label?: string;
  reason?: string;
}

export interface BoardClaim {
  text: string;
  category: string | null;
  regions: Span[];
  advice: Advice[];
}

export interface Control {
  hits: number;
  sentence: string;
}

export interface BoardRow {
  name: string;
  kind: string;
  about: string;
  top3: string[];
  ours: Judged;
  second: Judged | null;
  control: Control | null;
  leaderboard: string | null;
  claims: BoardClaim[];
  raw_replies: string[];
}

export interface ExpertsView {
  kind: "experts";
  part: "take" | "trainers" | "models";
  title: string;
  audio_id: string;
  planted: boolean;
  credit: string;
  tracks: Tracks | null;
  lanes: Lane[];
  agreement: string;
  trainers: Trainer[];
  issues: Claim[];
  rows: BoardRow[];
  caveat: string;
}

export interface Praise {
  heading: string;
  text: string;
  span: Span | null;
}

export interface NextStep {
  category: "PITCH" | "RHYTHM" | "DICTION" | "BREATH" | "PHONATION" | "TECHNIQUE" | "EXPRESSION" | null;
  heading: string;
  exercise: string;
}

export interface RewardView {
  kind: "reward";
  take: TakeInfo;
  tracks: Tracks;
  excluded: Excluded[];
  warnings: string[];
  cautions: string[];
  strength: Praise;
  fixed: Span | null;
  next: NextStep | null;
}

export interface Outcome {
  name: string;
  outcome: string;
  detail: string | null;
  right: boolean;
}

export interface Answer {
  index: number;
  text: string;
  rows: Outcome[];
}

export interface RoundView {
  kind: "round";
  length_s: number;
  question: string;
  about: string;
  answer: Answer | null;
}

export interface ClassRow {
  take: string;
  student: string;
  score: number | null;
  change: number | null;
  is_ordinary: boolean;
  since: string;
  marks: (number | null)[];
  notes_hit: number | null;
  first_fix: string;
  problem: string;
  is_edited: boolean;
  state: string;
  would_differ: boolean;
}

export interface ClassTable {
  kind: "table";
  areas: string[];
  rows: ClassRow[];
  notes: Record<string, string>;
}

export interface Turn {
  start_s: number;
  end_s: number;
  name: string;
  is_wrong: boolean;
}

export interface ClassTurns {
  kind: "turns";
  turns: Turn[];
}

export interface Target {
  number: number | null;
  status: "in_tune" | "flat" | "sharp" | "wrong" | "early" | "late" | "cut_short" | "missed" | "extra";
  faults: ("in_tune" | "flat" | "sharp" | "wrong" | "early" | "late" | "cut_short" | "missed" | "extra")[];
  on_purpose: ("in_tune" | "flat" | "sharp" | "wrong" | "early" | "late" | "cut_short" | "missed" | "extra")[];
  name: string;
  midi: number;
  start_s: number;
  end_s: number;
  error_cents: number | null;
  late_ms: number | null;
  word: string | null;
  label: string;
}

export interface Check {
  mark: "agrees" | "differs" | "not_measured";
  text: string;
  evidence: Evidence[];
  regions: Region[];
}

export interface Evidence {
  name: string;
  value: number;
  unit: string;
}

export interface Tracks {
  start_s: number;
  end_s: number;
  hop_s: number;
  waveform: string;
  pitch_start_s: number;
  pitch: string;
  tuning_cents: number | null;
}

export interface Word {
  text: string;
  heard: boolean;
  start_s: number;
  end_s: number;
}

export interface Section {
  title: string;
  notes: string[];
  lines: Line[];
}

export interface TakeInfo {
  name: string;
  duration_s: number;
  span: Region | null;
}

export interface Area {
  rating: number | null;
  text: string;
}

export interface Phrase {
  start_s: number;
  end_s: number;
  words: string;
}

export interface Region {
  start_s: number;
  end_s: number;
}

export interface Line {
  title: string;
  meaning: string;
  value: number | null;
  shown: string;
  beside: string;
  baselines: Record<string, number>;
}
