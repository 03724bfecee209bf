/** The Data page's import: choose or upload a file, see what was understood, and import exactly that. */

/**
 * @typedef {{ path: string, columns?: string[][], values?: string[][], as_read?: boolean, decisions?: boolean,
 *   name?: string }} ImportSettings with the other fields of components/import_form.py
 */

const REPEATABLE_ROLES = ["further", "member", "metadata"];

/** An answer of the server's that says why it did not do something. */
class ImportRefusal extends Error {
  /**
   * @param {number} status
   * @param {string} body
   */
  constructor(status, body) {
    const detail = body.startsWith("{") && JSON.parse(body).detail;
    super(typeof detail === "string" ? detail : `${status} ${body.replace(/<.*?>|\s+/gs, " ").slice(0, 200)}`);
    this.status = status;
  }
}

/** Holds one file at a time. Its settings live in its preview, and so go when that does. */
class ImportPanel {
  /** The path that is being previewed. */
  path = "";
  isUpload = false;
  #work = new AbortController();

  /**
   * @param {HTMLElement} root
   * @param {Trigger} trigger "submit" asks for the typed path, "clear" empties it, and "select" shows the jobs
   */
  constructor(root, trigger) {
    const find = (/** @type {string} */ selector) => /** @type {HTMLElement} */ (root.querySelector(selector));
    this.trigger = trigger;
    this.shown = find(".shown");
    this.note = find(".note");
    this.working = find(".working");
    this.status = find(".working [role=status]");
    this.bar = find(".working progress");
    this.chooser = /** @type {HTMLInputElement} */ (find("[type=file]"));
    root.addEventListener("click", (event) => {
      if (event.detail < 2) this.#onPress(/** @type {HTMLElement} */ (event.target).dataset);
    });
    this.chooser.addEventListener("change", () => this.#upload());
    onDroppedFiles(root, (files) => {
      this.chooser.files = files;
      this.#upload();
    });
    this.shown.addEventListener("input", (event) => this.#onEdit(/** @type {HTMLElement} */ (event.target)));
    this.shown.addEventListener("submit", (event) => {
      event.preventDefault();
      this.#preview(this.#entered());
    });
  }

  get #form() {
    return this.shown.querySelector("form");
  }

  /** @param {string} path its settings are kept only if its preview is still open */
  open(path) {
    if (this.#form && (path === this.path || !path)) return this.#preview(this.#entered());
    this.close();
    this.path = path;
    return this.#preview({ path });
  }

  close() {
    this.#work.abort();
    if (this.isUpload) this.#post("upload/discard", { path: this.path }).catch(() => {}); // else it goes within days
    this.#forget();
  }

  #forget() {
    this.path = "";
    this.isUpload = false;
    this.note.hidden = true;
    this.shown.replaceChildren();
  }

  /** @param {DOMStringMap} button */
  #onPress(button) {
    if (button.do === "begin") this.trigger("submit");
    if (button.do === "upload") this.chooser.click();
    if (button.do === "close") this.close();
    if (button.do === "cancel") this.#form ? this.#work.abort() : this.close();
    if (button.do === "answer") this.#preview(withAnswers(this.#entered(), JSON.parse(button.answer ?? "")));
    if (button.do === "as-labels") this.#preview({ ...this.#entered(), decisions: false, name: "" });
    if (button.do === "as-read") this.#preview({ ...this.#entered(), as_read: true });
    if (button.do === "import") this.#import();
  }

  /** @param {HTMLElement} field */
  #onEdit(field) {
    this.shown.querySelector("[data-do=import]")?.remove();
    this.shown.querySelector("[type=submit]")?.removeAttribute("hidden");
    // A source's name is no expert's, and as one it would settle the doubt about a model's file.
    if (field.matches("[name=decisions]")) this.#preview({ ...this.#entered(), name: "" });
    else if ("atOnce" in field.dataset) this.#preview(this.#entered());
  }

  /** @returns {ImportSettings} those that the preview on the page was made with */
  #previewed() {
    return JSON.parse(decodeURIComponent(this.#form?.dataset.sent ?? ""));
  }

  /** @returns {ImportSettings} those with the user's changes. A change can raise new doubts, so none is waived. */
  #entered() {
    const form = /** @type {HTMLFormElement} */ (this.#form);
    const menus = [...form.querySelectorAll("select")].filter((menu) => "heading" in menu.dataset);
    const changed = menus.filter((menu) => menu.value !== menu.dataset.role);
    // Naming one further problem's column replaces those that were detected, so these are named too.
    const chosen = menus.filter((menu) => changed.includes(menu) || (changed.length && menu.value === "further"));
    const boxes = [...form.querySelectorAll("input")].filter((box) => "code" in box.dataset);
    const edited = boxes.filter((box) => box.value !== box.defaultValue);
    return withAnswers(
      { ...this.#previewed(), ...Object.fromEntries(new FormData(form)), as_read: false },
      {
        columns: chosen.map((menu) => [menu.dataset.heading ?? "", menu.value]),
        values: edited.map((box) => [box.dataset.role ?? "", box.dataset.code ?? "", box.value.trim()]),
      },
    );
  }

  /** @param {ImportSettings} settings */
  #preview(settings) {
    return this.#attempt(this.working.dataset.reading, async (signal) => {
      const response = await this.#post("import/preview", {}, settings, signal);
      for await (const { html, status, share } of jsonLines(response)) {
        if (html) return this.#draw(html);
        if (status) this.#report(status, share);
      }
      throw new TypeError("The answer was cut off.");
    });
  }

  /** @param {string} html from the server's escaping templates. The sections that were open stay so. */
  #draw(html) {
    const opened = [...this.shown.querySelectorAll("details")].filter((section) => section.open);
    this.shown.innerHTML = html;
    for (const section of this.shown.querySelectorAll("details")) {
      section.open ||= opened.some(({ dataset }) => dataset.section === section.dataset.section);
    }
    this.working.hidden = true;
    this.shown.inert = false;
    this.#form?.scrollIntoView({ block: "nearest" });
    if (document.activeElement === document.body) this.#form?.focus({ preventScroll: true });
  }

  async #import() {
    const settings = this.#previewed();
    const refusal = await this.#attempt(undefined, async () => {
      const { stamp = "", preview = "" } = this.#form?.dataset ?? {};
      await this.#post("import/start", { stamp, preview }, settings);
      if (this.path !== settings.path) return;
      this.#forget();
      this.trigger("clear");
    });
    this.trigger("select");
    if (refusal?.status !== 412) return;
    await this.#preview({ ...settings, as_read: false });
    this.#say(refusal.message);
  }

  async #upload() {
    const [file] = this.chooser.files ?? [];
    this.chooser.value = "";
    if (!file) return;
    this.close();
    this.trigger("clear");
    const title = `${this.working.dataset.uploading} ${file.name}`;
    await this.#attempt(title, async (signal) => {
      await this.#post("upload/check", { name: file.name, size: `${file.size}` }, undefined, signal);
      const report = (/** @type {number} */ share) => this.#report(`${title}: ${Math.floor(100 * share)}%`, share);
      this.path = JSON.parse(await sendFile(importUrl("upload", { name: file.name }), file, signal, report)).path;
      this.isUpload = true;
      this.#preview({ path: this.path });
    });
  }

  /**
   * Do one thing at a time: this ends whatever was under way. Meanwhile the preview cannot be edited or imported.
   * @param {string | undefined} status shown with a bar and Cancel
   * @param {(signal: AbortSignal) => Promise<void>} work
   * @returns {Promise<ImportRefusal | undefined>}
   */
  async #attempt(status, work) {
    this.#work.abort();
    const own = new AbortController();
    this.#work = own;
    this.note.hidden = this.shown.inert = true;
    this.working.hidden = !status;
    this.#report(status ?? "", null);
    this.working.scrollIntoView({ block: "nearest" });
    try {
      await work(own.signal);
    } catch (error) {
      if (own.signal.aborted) return;
      this.#say(error instanceof ImportRefusal ? error.message : this.note.dataset.lost);
      if (error instanceof ImportRefusal) return error;
    } finally {
      if (this.#work === own) {
        this.working.hidden = true;
        this.shown.inert = false;
      }
    }
  }

  /**
   * @param {string} status
   * @param {number | null} share
   */
  #report(status, share) {
    this.status.textContent = status;
    if (share === null) this.bar.removeAttribute("value");
    else this.bar.setAttribute("value", `${share}`);
  }

  /** @param {string} [text] */
  #say(text = "") {
    this.note.textContent = text;
    this.note.hidden = false;
    this.note.scrollIntoView({ block: "nearest" });
  }

  /**
   * @param {string} route
   * @param {Record<string, string>} query
   * @param {ImportSettings} [settings]
   * @param {AbortSignal} [signal]
   */
  async #post(route, query, settings, signal) {
    // Jupyter's proxy holds back any other kind of answer until it is whole, and gives up after five minutes.
    const accept = route === "import/preview" ? "text/event-stream" : "*/*";
    const headers = { "Content-Type": "application/json", Accept: accept };
    const request = { method: "POST", headers, body: JSON.stringify(settings) };
    const response = await fetch(importUrl(route, query), { ...request, signal });
    if (!response.ok) throw new ImportRefusal(response.status, await response.text());
    return response;
  }
}

/**
 * Return the settings with these mappings in place of any that they contradict. An empty name takes a mapping back.
 * @param {ImportSettings} settings
 * @param {{ columns: string[][], values: string[][] }} answers
 * @returns {ImportSettings}
 */
function withAnswers(settings, { columns, values }) {
  const keptColumns = (settings.columns ?? []).filter(([heading, role]) =>
    columns.every((other) => other[0] !== heading && (other[1] !== role || REPEATABLE_ROLES.includes(role))),
  );
  const keptValues = (settings.values ?? []).filter(([role, code]) =>
    values.every((other) => other[0] !== role || other[1] !== code),
  );
  const named = values.filter(([, , name]) => name);
  return { ...settings, columns: [...keptColumns, ...columns], values: [...keptValues, ...named] };
}

/**
 * @param {string} route
 * @param {Record<string, string>} query
 */
function importUrl(route, query) {
  return `${appAddress()}${route}?${new URLSearchParams(query)}`;
}

/** @param {Response} response */
async function* jsonLines(response) {
  const reader = /** @type {ReadableStream} */ (response.body).pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let part = await reader.read(); !part.done; part = await reader.read()) {
    const lines = (rest + part.value).split("\n");
    rest = lines.pop() ?? "";
    yield* lines.map((line) => JSON.parse(line));
  }
}

/**
 * Send a file from the disk, and return the answer. `fetch` would not say how much has been sent.
 * @param {string} url
 * @param {File} file
 * @param {AbortSignal} signal
 * @param {(share: number) => void} report
 * @returns {Promise<string>}
 */
function sendFile(url, file, signal, report) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.upload.onprogress = ({ loaded, total }) => report(loaded / (total || 1));
    request.onerror = request.onabort = reject;
    request.onload = () =>
      request.status === 200 ? resolve(request.response) : reject(new ImportRefusal(request.status, request.response));
    signal.addEventListener("abort", () => request.abort());
    request.open("PUT", url);
    request.send(file);
  });
}

/** @type {ImportPanel | undefined} */
let importPanel;

/**
 * @param {HTMLElement} root
 * @param {Trigger} trigger
 */
function mountImport(root, trigger) {
  importPanel = new ImportPanel(root, trigger);
}

/** @param {string | null} path the listing of folders is closed, by returning its new value */
function previewPath(path) {
  importPanel?.open(path?.trim() ?? "");
  return "";
}

/**
 * @param {string} path
 * @param {string} listing is empty once a file has been chosen
 */
function previewChosenFile(path, listing) {
  if (!listing) previewPath(path);
}

/** @param {string | null} path an upload stays, because it would have to be sent again */
function closePreviewOfOtherPath(path) {
  if (importPanel?.path && !importPanel.isUpload && importPanel.path !== path?.trim()) importPanel.close();
}

function emptyPathPicker() {
  return ["", ""];
}

/** On a narrow screen, what became of a press of Undo or Restore is shown far above the button. */
function revealImportJob() {
  requestAnimationFrame(() => document.querySelector("#imported .message")?.scrollIntoView({ block: "nearest" }));
}
