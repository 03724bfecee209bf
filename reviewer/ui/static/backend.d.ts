// All that the screen asks of the outside. `httpBackend` in api.js implements it over the server's routes.
// A method rejects with one of the errors in errors.js, whose message is shown to the reviewer.

interface Backend {
  catalog(): Promise<Catalog>;
  /** Describe the open project, or give null while it has no photos. `name` counts only where there are no accounts. */
  session(name: string): Promise<Api.Session | null>;
  /** The result stays bound to this session's project and reviewer, so that late work is never saved as another's. */
  open(session: Api.Session): ProjectBackend;
  /** These two are called only where the session has a role. */
  signOut(): Promise<void>;
  changePassword(current: string, wanted: string): Promise<unknown>;
  /** Takes the place of the account's window where the reviewer is fixed, as in a pack. */
  showAccount?(): void;
}

/** The screen asks for one of the first three, and for another only where a photo's `more` names it. */
type PhotoSize =
  "thumb" | "tile" | "screen" | "full" | "light-thumb" | "light-tile" | "lightest" | "light" | "sharp" | "detail";

interface FetchedPhoto {
  blob: Blob;
  /** These two are the original's. */
  width: number;
  height: number;
  /** The size that shows more of it. Without this, there is no more detail to fetch. */
  more?: PhotoSize;
}

/** A backend that has its photos at hand can ignore these. An urgent photo does not wait for those asked for earlier. */
type PhotoOptions = { signal?: AbortSignal; urgent?: boolean };

interface ProjectBackend {
  /** The commands that cannot work on this backend. They get no button and no key. */
  readonly lacks?: string[];
  /** The counts, and a stamp that changes when cards fetched earlier are out of date. */
  pulse(): Promise<Api.Pulse>;
  /** The lead's instructions. They are empty if `ifUnread`, which is asked only with a role, and they were read. */
  instructions(ifUnread: boolean): Promise<Api.ShownInstructions>;
  markInstructionsRead(version: number): Promise<unknown>;
  /** The names that the form offers now, or null if another project is open. */
  choices(): Promise<Api.Choices | null>;
  /** Renew the leases of `held`, end those of `released`, and lease up to `limit` further photos. */
  nextCards(request: Api.Request): Promise<Api.Deal>;
  /** End leases. This is also called while the page closes. */
  release(photos: number[]): Promise<unknown>;
  card(photo: number, role: Role): Promise<Api.Card | undefined>;
  /** The backend may give another size, to suit the link or what it holds. If `blind`, a refusal does not name the file. */
  photo(photo: number, size: PhotoSize, blind: boolean, options?: PhotoOptions): Promise<FetchedPhoto>;
  /** For the `src` of an image that nothing waits for. */
  photoSource(photo: number, size: PhotoSize): string;
  /** The leads' replies that this reviewer has yet to read. Asked only when the pulse counts some. */
  replies(): Promise<Api.NoteReply[]>;
  markRepliesRead(ids: number[]): Promise<unknown>;
  filterOptions(): Promise<Api.FilterOptions>;
  examples(candidates: Api.Diagnosis[], besides: number): Promise<Api.Examples[]>;
  history(verdict: Verdict | null, before: number | null): Promise<Api.History>;
  /** The key, photo and role of the reviewer's latest decision or skip that stands. */
  lastAction(): Promise<[string, number, Role] | null>;
  /** End the leases of `released`, and lease a sheet: of `again` if any of those is free, or else of the surest. */
  nextGrid(topic: Api.Topic | null, released: number[], again: number[]): Promise<Api.Sheet>;
  lastGrid(): Promise<Api.SavedSheet | null>;
  /** A page of the captions under review, the commonest first. */
  captions(search: string, start: number): Promise<Api.Texts>;
  /** A page of the photos that carry one. They are never blind for this reviewer afterwards. */
  captionPhotos(of: Api.ListedText, start: number): Promise<Api.TextPhotos>;
  /** Each class's usual captions, its descriptions, and what this reviewer wrote for it lately. */
  captionChoices(): Promise<Api.ClassCaptions[]>;
  similarCaption(photo: number, of: Api.Diagnosis): Promise<Api.OfferedCaption | null>;
  captionEdits(): Promise<Api.ListedEdit[]>;
  previewReplacement(old: string, replacement: string): Promise<Api.Preview>;
  classes(): Promise<Api.Classes>;
  description(of: Api.Diagnosis): Promise<Api.Description>;
  /** Start making a pack or, with the same key again, say how far that is. Once it is ready, `link` leads to it. */
  takePack(key: string, photos: number): Promise<Api.Taking & { link: string }>;
  /** Take the work in a file that a pack's "Send back" saved. */
  handIn(file: Blob): Promise<Api.HandedIn>;

  // The outbox calls these. Each resolves once the action is safely stored, and ignores a key that it has seen.
  decide(body: ActionBody): Promise<Api.Pulse>;
  skip(body: ActionBody): Promise<Api.Pulse>;
  undo(body: ActionBody): Promise<Api.Pulse>;
  tag(body: ActionBody): Promise<Api.Pulse>;
  acceptGrid(body: ActionBody): Promise<Api.GridPulse>;
  undoGrid(body: ActionBody): Promise<Api.GridPulse>;
  describe(body: ActionBody): Promise<Api.Pulse>;
  editCaption(body: ActionBody): Promise<Api.Pulse>;
  replaceInCaptions(body: ActionBody): Promise<Api.Pulse>;
  undoCaptionEdit(body: ActionBody): Promise<Api.Pulse>;
}

interface Action {
  /** What the server stored of a grid's sheet, which the outbox adds from the reply. */
  counts?: Api.SheetCounts;
}

/** What the overview, the Agreement page and the inbox need too. A backend that only reviews does without it. */
interface ReportBackend extends ProjectBackend {
  /** Return the HTML of the Overview page. */
  overview(): Promise<string>;
  inbox(limit: number): Promise<Api.Inbox>;
  importedNotes(number: number, limit: number): Promise<Api.Note[]>;
  /** Reply or, with no text, mark the note as done. */
  answerNote(note: Api.Note, text: string | null): Promise<Api.Handled>;
  markNotesDone(until: string): Promise<Api.Handled | null>;
  markImportDone(number: number): Promise<Api.Handled>;
  keepName(kind: Api.NewName["kind"], name: string): Promise<Api.Handled>;
  mergeName(kind: Api.NewName["kind"], name: string, into: string): Promise<Api.Handled>;
  takeBack(handled: Api.Handled): Promise<unknown>;
  reportLink(format: string, options: Query): string;
}

/** What the Browse page needs. */
interface BrowseBackend extends ProjectBackend {
  browseOptions(): Promise<Api.BrowseOptions>;
  /** Have the server read the texts now, so that the first search for words is quick. */
  prepareBrowsing(): Promise<null>;
  browse(wanted: Api.Search, page: number): Promise<Api.Matches>;
  browseAll(wanted: Api.Search): Promise<number[]>;
  photoStory(photo: number): Promise<Api.PhotoStory>;
  actOnPhotos(action: Api.BulkAction): Promise<Api.Acted>;
  undoOnPhotos(key: string): Promise<null>;
}

/** What the Settings page's editor of the instructions needs. */
interface InstructionsBackend {
  catalog(): Promise<Catalog>;
  draft(): Promise<Api.InstructionsDraft>;
  /** Store an edit of the version that it names, and give the new version. */
  save(edited: Api.Instructions): Promise<number>;
  photoSource(uid: string, photo: number): string;
}

type Query = Record<string, string | number | boolean | string[] | null | undefined>;
