// Generated from the routes by `python -m scripts.generate_types`. Do not edit.

declare namespace Api {
  interface AcceptInvitationBody {
    token: string;
    password: string;
    again: string;
  }

  interface Acted {
    text: string;
    can_undo: boolean;
  }

  interface Alternative {
    label: Label;
    confidence: number | null;
  }

  interface Answer {
    key: string;
    photo: number;
    basis: ShownSources;
    label: Label;
    replaces?: string | null;
    caption_for?: Diagnosis | null;
    reason?: string | null;
    caption_verdicts?: JudgedCaption[];
    caption_language?: string | null;
    caption_taken?: boolean;
    caption_reason?: string | null;
    probable?: boolean;
    note?: string | null;
    seconds?: number | null;
    checks?: Checked[];
    role?: "answer" | "blind" | "ruling" | "caption";
    asks_second?: boolean;
  }

  interface AnswerNoteBody {
    photo: number;
    writer: string;
    note: string;
    text?: string | null;
  }

  interface AnswerOnCopy {
    key: string;
    label: Label;
    reason: string | null;
  }

  interface AuthoredText {
    text: string;
    author: string;
  }

  interface BrowseOptions {
    classes: Diagnosis[];
    reviewers: string[];
    tags: string[];
    metadata: Record<string, string[]>;
    actions: PastAction[];
  }

  interface BulkAction {
    key: string;
    kind: "send" | "tag" | "untag" | "confirm" | "relabel" | "reject";
    photos: number[];
    tag?: string;
    crop?: string | null;
    problem?: string | null;
    reason?: string;
  }

  interface Card {
    photo: number;
    role: "answer" | "blind" | "ruling" | "caption";
    context: Record<string, string>;
    why: string;
    path: string;
    details: Record<string, string> | null;
    basis: ShownSources;
    columns: Column[];
    start: Start;
    opening: Opening | null;
    own: Decision | null;
    blind: Decision | null;
    opinions: Opinion[];
    questions: Question[];
    learned: LearnedLabel | null;
    earlier: AnswerOnCopy | null;
    copy_of: number;
    marks: Mark[];
    caption_photos: number;
    practice: Diagnosis | null;
    tags: number[];
  }

  interface CheckInvitationBody {
    token: string;
  }

  interface Checked {
    id: string;
    action: "confirmed" | "corrected" | "dropped";
    question?: string | null;
    answer?: string | null;
    written_for?: Diagnosis | null;
  }

  interface Choices {
    fields: string[];
    needs_crop: boolean;
    names: Record<string, string[]>;
    diseases_of: Record<string, string[]>;
    in_use: Label[];
    synonyms: Record<string, string[]>;
    scientific: Record<string, string[]>;
    local_names: Record<string, InLanguage>;
    mentions: MentionRules;
    groups: string[];
  }

  interface ClassCaptions {
    diagnosis: Diagnosis;
    usual: string[];
    descriptions: Record<string, string>;
    recent: OfferedCaption[];
  }

  interface Classes {
    classes: NamedClass[];
    first: NamedClass | null;
  }

  interface Column {
    source: number;
    title: string;
    label: Label;
    confidence: number | null;
    alternatives: Alternative[];
    caption: Span[];
    caption_for: Diagnosis;
    votes: Record<string, Label>;
    fallback: boolean;
  }

  interface Deal {
    cards: Card[];
    lost: number[];
    matching: number | null;
    held_by_others: boolean;
  }

  interface DealGridBody {
    released: number[];
    topic?: Topic | null;
    again?: number[];
  }

  interface Decision {
    key: string;
    photo: number;
    reviewer: string;
    verdict: "accept" | "revise" | "reject";
    served: "queue" | "blind" | "grid" | "import";
    started: Label;
    saved: Label;
    examined: string[];
    caption_for: Diagnosis;
    seen: number[];
    reference: number | null;
    reason: string | null;
    caption_verdicts: JudgedCaption[];
    caption_language: string | null;
    caption_taken: boolean;
    probable: boolean;
    note: string | null;
    seconds: number | null;
    sheet_row: SheetRow | null;
    checks: ExchangeCheck[];
    role: "answer" | "blind" | "ruling" | "caption";
    asks_second: boolean;
    edits_seen: number;
    seq: number;
    at: string | null;
  }

  interface Description {
    texts: Record<string, AuthoredText>;
    marks: Record<string, Score[]>;
  }

  interface Diagnosis {
    crop: string | null;
    problem: string | null;
  }

  interface EarlierAnswer {
    photo: number;
    diagnosis: Diagnosis;
    reason: string | null;
  }

  interface Edit {
    key: string;
    diagnosis: Diagnosis;
    part: "early" | "late" | "knowledge";
    text: string;
    replaces: string;
  }

  interface EditRecord {
    number: number;
    key: string;
    reviewer: string;
    at: string;
    old: string;
    new: string;
    whole: boolean;
    photos: number;
    misfits: number;
    undone: boolean;
  }

  interface Example {
    before: string;
    after: string;
    photos: number;
  }

  interface ExamplePhoto {
    photo: number;
    note: string;
  }

  interface Examples {
    diagnosis: Diagnosis;
    description: string | null;
    described_by: string | null;
    photos: number[];
  }

  interface ExamplesBody {
    candidates: Diagnosis[];
    besides: number;
  }

  interface Exchange {
    question: string;
    answer: string;
    options: string[];
    task: string | null;
    written_for: Diagnosis;
    general: boolean;
  }

  interface ExchangeCheck {
    exchange: number;
    action: "confirmed" | "corrected" | "dropped";
    question: string | null;
    answer: string | null;
    written_for: Diagnosis;
    general: boolean;
  }

  interface Filter {
    status?:
      | "awaiting review"
      | "skipped"
      | "disputed"
      | "settled"
      | "rejected"
      | "conflicting copies"
      | "stale captions"
      | "faulty captions"
      | "new captions"
      | "unconfirmed captions";
    source?: string | null;
    crop?: string | string[] | null;
    disease?: string | string[] | null;
    facets?: [string, string][];
    final?: Diagnosis | null;
    audits?: boolean;
  }

  interface FilterOptions {
    statuses: Record<string, number>;
    sources: string[];
    diagnoses: Diagnosis[];
    facets: Record<string, string[]>;
    waiting: number;
    diagnosis_counts: number[];
    facet_counts: Record<string, Record<string, number>>;
  }

  interface GridPulse {
    tally: Tally;
    stamp: string;
    assigned: string[];
    pass_to: string[];
    tags: Tag[];
    replies: number;
    counts: SheetCounts;
  }

  interface HandedIn {
    message: string;
    saved: number;
  }

  interface Handled {
    kind: "reply" | "mark" | "merge";
    id: number;
    summary: string;
  }

  interface Happening {
    at: string;
    text: string;
  }

  interface History {
    decisions: Decision[];
    rulings: Record<string, Opinion | null>;
    more: boolean;
  }

  interface ImportForm {
    path: string;
    decisions?: boolean;
    name?: string;
    kind?: string;
    add_to?: string;
    trained_on?: string;
    images?: string;
    crop?: string;
    quorum?: string;
    sheet?: string;
    encoding?: string;
    as_read?: boolean;
    columns?: [string, string][];
    values?: [string, string, string][];
  }

  interface InLanguage {
    crops: Record<string, [string, string[], boolean][]>;
    problems: Record<string, [string, string[], boolean][]>;
  }

  interface Inbox {
    waiting: number;
    names: NewName[];
    name_count: number;
    imports: NotedImport[];
    most_counted: number;
    notes: Note[];
    note_count: number;
    newest_note: string | null;
    handled: Handled[];
  }

  interface Instructions {
    version: number;
    text: string;
    examples: ExamplePhoto[];
  }

  interface InstructionsDraft {
    uid: string | null;
    current: ShownInstructions;
    candidates: [string, number[]][];
  }

  interface JudgedCaption {
    caption: string;
    verdict: "specific" | "generic" | "partly visible" | "invented symptom" | "wrong disease" | "poor language";
  }

  interface KeepNameBody {
    kind: "crop" | "problem" | "stage" | "severity";
    name: string;
  }

  interface KnownName {
    kind: string;
    spelling: string;
    meanings: string[];
  }

  interface Label {
    crop: string | null;
    disease: string | null;
    pest: string | null;
    further: string[];
    stage: string | null;
    severity: string | null;
    caption: string | null;
  }

  interface Labelled {
    photo: number;
    called: Diagnosis;
    diagnosis: Diagnosis;
    is_pest: boolean;
  }

  interface LearnedLabel {
    label: Label;
    neighbours: number[];
  }

  interface ListedEdit {
    edit: EditRecord;
    may_undo: boolean;
  }

  interface ListedText {
    text: string;
    diagnosis: Diagnosis;
    name: string;
    is_class: boolean;
    photos: number;
  }

  interface Mark {
    judge: string;
    score: number;
    clarity: number | null;
    relevance: number | null;
    reason: string;
    is_low: boolean;
  }

  interface MarkImportDoneBody {
    number: number;
  }

  interface MarkNotesDoneBody {
    until: string;
  }

  interface MarkReadBody {
    version: number;
  }

  interface MarkRepliesReadBody {
    ids: number[];
  }

  interface Matches {
    count: number;
    page: number;
    pages: number;
    photos: Thumbnail[];
    compared_by: "embeddings" | "fingerprints" | "nothing" | null;
  }

  interface MentionRules {
    cues: Record<string, string>;
    names: Record<string, KnownName>;
    longest: Record<string, number>;
    context: number;
  }

  interface MergeNameBody {
    kind: "crop" | "problem" | "stage" | "severity";
    name: string;
    into: string;
  }

  interface NamedClass {
    name: string;
    diagnosis: Diagnosis;
  }

  interface NewName {
    kind: "crop" | "problem" | "stage" | "severity";
    name: string;
    photos: number;
    example: number;
    reviewers: string[];
  }

  interface Note {
    photo: number;
    reviewer: string;
    text: string;
    at: string;
    label: Label;
    reason: string | null;
    is_known: boolean;
  }

  interface NoteReply {
    id: number;
    photo: number;
    reviewer: string;
    note: string;
    lead: string;
    text: string | null;
    at: string;
    unread: boolean;
  }

  interface NotedImport {
    number: number;
    title: string;
    notes: number;
  }

  interface Offer {
    topic: Topic;
    count: number;
  }

  interface OfferedCaption {
    text: string;
    language: string | null;
  }

  interface Opening {
    label: Label;
    caption_for: Diagnosis;
  }

  interface Opinion {
    reviewer: string;
    role: "answer" | "blind" | "ruling" | "caption";
    label: Label;
    reason: string | null;
    probable: boolean;
    note: string | null;
  }

  interface PasswordBody {
    old: string;
    new: string;
  }

  interface PastAction {
    key: string;
    at: string;
    text: string;
    undone: boolean;
  }

  interface PhotoStory {
    now: Thumbnail;
    caption: string | null;
    metadata: Record<string, string>;
    remarks: string[];
    copies: number[];
    history: Happening[];
  }

  interface PhotosOfBody {
    text: string;
    diagnosis: Diagnosis;
    start?: number;
  }

  interface Picks {
    key: string;
    diagnosis: Diagnosis;
    accepted: number[];
    odd: number[];
    seconds?: number | null;
    labelled?: Labelled[];
  }

  interface Preview {
    photos: number;
    texts: number;
    examples: Example[];
    spared: number;
  }

  interface PreviewPhraseBody {
    old: string;
    new: string;
  }

  interface Pulse {
    tally: Tally;
    stamp: string;
    assigned: string[];
    pass_to: string[];
    tags: Tag[];
    replies: number;
  }

  interface Question {
    id: string;
    source: string;
    exchange: Exchange;
    check: ExchangeCheck | null;
    is_own: boolean;
  }

  interface ReplacePhraseBody {
    key: string;
    old: string;
    new: string;
  }

  interface Request {
    limit: number;
    filter?: Filter;
    held?: number[];
    released?: number[];
    passed?: number[];
  }

  interface SavedSheet {
    key: string;
    topic: Topic | null;
    labelled: Labelled[];
    odd: number[];
  }

  interface Score {
    subject: "captions" | "answers" | "descriptions";
    target: number;
    digest: number;
    member: string;
    photo: number | null;
    score: number;
    clarity: number | null;
    relevance: number | null;
    reason: string;
    text: string;
  }

  interface Search {
    q?: string;
    crop?: string | null;
    problem?: string | null;
    status?: "settled" | "rejected" | "disputed" | "awaiting review" | "sent" | null;
    reviewer?: string | null;
    verdict?: "accept" | "revise" | "reject" | null;
    tag?: string | null;
    metadata?: [string, string][];
    source?: string | null;
    said_crop?: string | null;
    said_problem?: string | null;
    like?: number | null;
  }

  interface SearchBody {
    wanted: Search;
    page: number;
  }

  interface Session {
    uid: string;
    reviewer: string;
    role: "reviewer" | "lead" | null;
    simulated: boolean;
    is_new: boolean;
    people: string[];
    choices: Choices;
    pulse: Pulse;
    reject_reasons: string[];
    caption_verdicts: (
      | "specific"
      | "generic"
      | "partly visible"
      | "invented symptom"
      | "wrong disease"
      | "poor language"
    )[];
    label_wrong: string;
  }

  interface Sheet {
    offers: Offer[];
    topic: Topic | null;
    tiles: Tile[];
    check_due: boolean;
  }

  interface SheetCounts {
    accepted: number;
    revised: number;
    odd: number;
  }

  interface SheetRow {
    file: string;
    row: number | null;
    fields: string[];
    digest: string;
  }

  interface ShowBody {
    if_unread: boolean;
  }

  interface ShownExample {
    photo: number;
    note: string;
    diagnosis: string | null;
  }

  interface ShownInstructions {
    version: number;
    text: string;
    examples: ShownExample[];
  }

  interface ShownSources {
    seen: number[];
    reference: number | null;
    captions: number | null;
    edits: number;
  }

  interface SignInBody {
    name?: string;
    password?: string;
  }

  interface SkipBody {
    key: string;
    photo: number;
    passed_to?: string | null;
  }

  interface Span {
    text: string;
    differs: boolean;
  }

  interface Start {
    label: Label;
    caption_for: Diagnosis;
    borrowed: Record<string, number>;
  }

  interface Tag {
    id: number;
    name: string;
    shortcut: string | null;
  }

  interface TagBody {
    key: string;
    photo: number;
    tag: number;
    action: "put on" | "taken off" | "cleared";
  }

  interface TakeBackBody {
    kind: "reply" | "mark" | "merge";
    id: number;
  }

  interface TakePackBody {
    key: string;
    photos?: number;
  }

  interface Taking {
    state: "making" | "ready" | "failed";
    message: string;
    done: number;
    total: number | null;
    number: number | null;
  }

  interface Tally {
    done: number;
    left: number;
    skipped: number;
    yours: number | null;
    target: number | null;
  }

  interface TextEdit {
    key: string;
    diagnosis: Diagnosis;
    old: string;
    new: string;
    misfits?: number[];
  }

  interface TextPhotos {
    photos: number[];
    total: number;
    withheld: number;
    next: number | null;
  }

  interface Texts {
    texts: ListedText[];
    total: number;
  }

  interface Thumbnail {
    photo: number;
    path: string;
    diagnosis: Diagnosis;
    status: "settled" | "rejected" | "disputed" | "awaiting review";
    tags: string[];
  }

  interface Tile {
    photos: TilePhoto[];
    learned: Diagnosis | null;
    earlier: EarlierAnswer | null;
  }

  interface TilePhoto {
    photo: number;
    called: Diagnosis;
  }

  interface Topic {
    called: Diagnosis;
    looks_like: Diagnosis | null;
  }

  interface UndoBody {
    key: string;
    undone: string;
  }

  interface UndoEditBody {
    key: string;
    undone: string;
  }

  interface UndoGridBody {
    key: string;
    undone: string;
  }
}
