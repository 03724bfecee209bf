// The shapes that routes/ sends, and the screen's own state.

type NameField = "crop" | "disease" | "pest" | "stage" | "severity";
type Field = NameField | "further" | "caption";
type Verdict = "accept" | "revise" | "reject";
type Role = "answer" | "blind" | "ruling" | "caption";

type Label = Record<NameField | "caption", string | null> & { further: string[] };
type Diagnosis = { crop: string | null; problem: string | null };

interface Column {
  source: number;
  title: string;
  label: Label;
  confidence: number | null;
  alternatives: { label: Label; confidence: number | null }[];
  caption: { text: string; differs: boolean }[];
  caption_for: Diagnosis;
  votes: Record<string, Label>;
  fallback: boolean;
}

type CheckAction = "confirmed" | "corrected" | "dropped";
type Check = { action: CheckAction; question: string | null; answer: string | null; written_for: Diagnosis };

interface Question {
  id: string;
  source: string;
  exchange: { question: string; answer: string; options: string[]; written_for: Diagnosis; general: boolean };
  check: Check | null;
  is_own: boolean;
}

/** What the screen needs of a decision in order to amend it. */
interface Own {
  key: string;
  verdict: Verdict;
  saved: Label;
  caption_for: Diagnosis;
  reason: string | null;
  caption_reason: string | null;
  probable: boolean;
  note: string | null;
  asks_second: boolean;
}

type Opinion = Pick<Own, "reason" | "probable" | "note"> & { reviewer: string; role: Role; label: Label };
type Examples = { diagnosis: Diagnosis; description: string | null; described_by: string | null; photos: number[] };
type Sheet = { labels: [Diagnosis, number][]; shown: Diagnosis | null; photos: number[] };

type Picks = { key: string; diagnosis: Diagnosis; accepted: number[]; odd: number[] };

interface Filter {
  status: string;
  source: string | null;
  crop: string | null;
  disease: string | null;
  facets: [string, string][];
  final: Diagnosis | null;
  audits: boolean;
}

type Decision = Own & {
  photo: number;
  role: Role;
  seq: number;
  at: string;
  served: string;
  started: Label;
  checks: Check[];
};

interface Card {
  photo: number;
  role: Role;
  why: string;
  path: string;
  context: Record<string, string>;
  details: Record<string, string> | null;
  basis: { seen: number[]; reference: number | null; captions: number | null };
  columns: Column[];
  start: { label: Label; caption_for: Diagnosis; borrowed: Partial<Record<Field, number>> };
  opening: { label: Label; caption_for: Diagnosis } | null;
  own: Own | null;
  blind: Own | null;
  opinions: Opinion[];
  questions: Question[];
}

type Name = { kind: "crop" | "problem" | "sickness"; spelling: string; meanings: string[] };

interface MentionRules {
  cues: Record<string, string>;
  /** By their words' stems. */
  names: Record<string, Name>;
  /** How many words the longest name has, by the stem of its first. */
  longest: Record<string, number>;
  context: number;
}

interface Choices {
  fields: Field[];
  needs_crop: boolean;
  names: Record<NameField | "further", string[]>;
  diseases_of: Record<string, string[]>;
  synonyms: Record<string, string[]>;
  scientific: Record<string, string[]>;
  mentions: MentionRules;
  groups: string[];
}

type Pulse = { tally: { done: number; left: number; skipped: number; yours: number | null }; stamp: string };

interface Session {
  uid: string;
  reviewer: string;
  /** Null where the project has no accounts. */
  role: "reviewer" | "lead" | null;
  simulated: boolean;
  reject_reasons: string[];
  caption_reasons: string[];
  label_wrong: string;
  people: string[];
  is_new: boolean;
  choices: Choices;
  pulse: Pulse;
}

interface Form {
  label: Label;
  captionFor: Diagnosis;
  captionReason: string | null;
  probable: boolean;
  second: boolean;
  note: string;
  /** By question. */
  checks: Record<string, Check>;
}

type Picture = { image: HTMLImageElement; width: number; height: number } | { fault: string };

/** A photo in line, with its form. `pinned` ones were brought back on purpose, and outlast a refresh. */
interface Entry {
  card: Card;
  form: Form;
  seconds: number;
  picture?: Picture;
  loading?: boolean;
  pinned?: boolean;
  notice?: string;
  /** Opened from the list of past decisions. */
  amending?: boolean;
  /** The reason that saving will reject for: of a rejection that was blind, refused, or another expert's. */
  rejecting?: string;
  /** Its blind answer is on its way to the server. */
  committed?: boolean;
  /** Committed, and its proposals could not be fetched. */
  stranded?: boolean;
}

/** Something the expert did, kept in the browser until the server has it. */
interface Act {
  route: "decide" | "skip" | "undo" | "grid/accept" | "grid/undo" | "describe";
  body: { key: string } & Record<string, unknown>;
  /** 0 where it is about no one photo. */
  photo: number;
  role: Role;
  /** How it changes the number done. */
  done: number;
  form?: Form;
  /** Of a grid. */
  photos?: number[];
  words?: string;
  refused?: string;
}

interface Window {
  gradio_config: { root: string };
  reviewerSaved?: () => Promise<void>;
}
