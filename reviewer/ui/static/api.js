/** The backend that talks to reviewer/ui/routes over HTTP. backend.d.ts says what each method does. */

import { ConnectionLost, Refusal, ServerFault } from "./errors.js";
import { t } from "./messages.js";
import { PhotoTransfers } from "./photo_transfers.js";

const TIMEOUT_MS = 40_000;
const transfers = new PhotoTransfers();

let isReloading = false;
/** @type {string | null} The role that the page was built for. */
let firstRole = null;

/** The server sends a page that is signed out to the sign-in form and back. Unsaved work waits in the browser. */
function reloadPage() {
  if (!isReloading) location.reload();
  isReloading = true;
}

/**
 * @param {string} base
 * @param {string} reviewer
 */
function client(base, reviewer) {
  const headers = { "Content-Type": "application/json", Reviewer: encodeURIComponent(reviewer.toWellFormed()) };

  /** @type {(path: string, query?: Query) => string} */
  const url = (path, query = {}) => {
    const pairs = Object.entries(query).flatMap(([key, value]) => [value ?? []].flat().map((item) => [key, `${item}`]));
    return `${base}${path}${pairs.length ? "?" : ""}${new URLSearchParams(pairs)}`;
  };

  /** @type {(address: string, options?: RequestInit) => Promise<Response>} */
  const request = async (address, options = {}) => {
    const response = await fetch(address, { signal: AbortSignal.timeout(TIMEOUT_MS), ...options, headers }).catch(
      () => {
        throw new ConnectionLost(t("error.connection_lost"));
      },
    );
    const role = response.headers.get("Reviewer-Role");
    firstRole ??= role;
    if (role && role !== firstRole) reloadPage();
    if (response.ok) return response;
    if (response.status === 401) reloadPage();
    const { detail } = await response.json().catch(() => ({}));
    const message = typeof detail === "string" ? detail : t("error.status", { status: response.status });
    if ([409, 413, 422].includes(response.status)) throw new Refusal(message);
    throw [400, 500].includes(response.status) ? new ServerFault(message) : new Error(message);
  };

  const get = async (/** @type {string} */ path, /** @type {Query} */ query = {}) =>
    (await request(url(path, query))).json();

  const post = async (/** @type {string} */ path, /** @type {object} */ data, keepalive = false) => {
    // Half an emoji, as cutting or pasting can leave, is no text that a database can hold.
    const body = JSON.stringify(data, (_, value) => (typeof value === "string" ? value.toWellFormed() : value));
    return (await request(url(path), { method: "POST", body, keepalive })).json();
  };
  return { url, request, get, post };
}

/**
 * @param {string} base the address of `/reviewer/`
 * @param {string | null} role the one that the page was made for, if the page says
 * @returns {Backend}
 */
export function httpBackend(base, role = null) {
  firstRole = role;
  const { get, post } = client(base, "");
  return {
    catalog: () => get("catalog"),
    session: (name) => client(base, name).get("session"),
    open: ({ uid, reviewer }) => projectBackend(base, uid, reviewer),
    signOut: () => post("sign-out", {}).then(reloadPage),
    changePassword: (current, wanted) => post("password", { old: current, new: wanted }),
  };
}

/**
 * @param {string} base
 * @param {string} uid
 * @param {string} reviewer
 * @returns {ReportBackend & BrowseBackend}
 */
function projectBackend(base, uid, reviewer) {
  const { url, request, get, post } = client(`${base}${uid}/`, reviewer);
  return {
    pulse: () => get("pulse"),
    instructions: (ifUnread) => client(base, reviewer).post("instructions/show", { if_unread: ifUnread }),
    markInstructionsRead: (version) => client(base, reviewer).post("instructions/read", { version }),
    choices: async () => {
      const session = await client(base, reviewer).get("session");
      return session?.uid === uid ? session.choices : null;
    },
    nextCards: (wanted) => post("next", wanted),
    release: (released) => post("next", { limit: 0, released }, true),
    card: async (photo, role) => (await get("cards", { photo, role }))[0],
    photo: (photo, wanted, blind, options = {}) =>
      transfers.fetch(
        (size, signal) => request(url(`photos/${photo}/${size}`, { blind: blind || null }), { signal }),
        wanted,
        options,
      ),
    photoSource: (photo, size) => url(`photos/${photo}/${transfers.finalSize(size)}`),
    replies: () => get("replies"),
    markRepliesRead: (ids) => post("replies/read", { ids }),
    filterOptions: () => get("filters"),
    examples: (candidates, besides) => post("examples", { candidates, besides }),
    history: (verdict, before) => get("history", { verdict, before }),
    lastAction: () => get("last"),
    nextGrid: (topic, released, again) => post("grid/next", { topic, released, again }),
    lastGrid: () => get("last", { in_grid: true }),
    captions: (search, start) => get("captions", { search, start }),
    captionPhotos: ({ text, diagnosis }, start) => post("captions/photos", { text, diagnosis, start }),
    captionChoices: () => get("captions/choices"),
    similarCaption: (photo, { crop, problem }) => get("captions/similar", { photo, crop, problem }),
    captionEdits: () => get("captions/edits"),
    previewReplacement: (old, replacement) => post("captions/preview", { old, new: replacement }),
    classes: () => get("classes"),
    description: ({ crop, problem }) => get("description", { crop, problem }),
    takePack: async (key, photos) => {
      const taking = await post("packs/take", { key, photos });
      return { ...taking, link: url(`packs/${taking.number}/file`) };
    },
    handIn: async (file) => (await request(url("packs/result"), { method: "PUT", body: file })).json(),
    decide: (body) => post("decide", body),
    skip: (body) => post("skip", body),
    undo: (body) => post("undo", body),
    tag: (body) => post("tag", body),
    acceptGrid: (body) => post("grid/accept", body),
    undoGrid: (body) => post("grid/undo", body),
    describe: (body) => post("describe", body),
    editCaption: (body) => post("captions/edit", body),
    replaceInCaptions: (body) => post("captions/replace", body),
    undoCaptionEdit: (body) => post("captions/undo", body),
    overview: () => get("overview"),
    inbox: (limit) => get("inbox", { limit }),
    importedNotes: (number, limit) => get("inbox/imported", { number, limit }),
    answerNote: ({ photo, reviewer: writer, text: note }, text) => post("inbox/answer", { photo, writer, note, text }),
    markNotesDone: (until) => post("inbox/all-done", { until }),
    markImportDone: (number) => post("inbox/import-done", { number }),
    keepName: (kind, name) => post("inbox/keep", { kind, name }),
    mergeName: (kind, name, into) => post("inbox/merge", { kind, name, into }),
    takeBack: ({ kind, id }) => post("inbox/take-back", { kind, id }),
    browseOptions: () => get("browse/options"),
    prepareBrowsing: () => post("browse/prepare", {}),
    browse: (wanted, page) => post("browse/search", { wanted, page }),
    browseAll: (wanted) => post("browse/all", wanted),
    photoStory: (photo) => get("browse/photo", { photo }),
    actOnPhotos: (action) => post("browse/act", action),
    undoOnPhotos: (key) => post("browse/undo", { key }),
    reportLink: (format, options) => url(`agreement.${format}`, options),
  };
}

/**
 * @param {string} base
 * @returns {InstructionsBackend}
 */
export function instructionsBackend(base) {
  const { url, get, post } = client(base, "");
  return {
    catalog: () => get("catalog"),
    draft: () => get("instructions/draft"),
    save: (edited) => post("instructions/save", edited),
    photoSource: (uid, photo) => url(`${uid}/photos/${photo}/tile`),
  };
}
