/**
 * Keeps the lead's pages while the server is away. After one request that got no answer, Gradio would ignore every
 * press, and then reload the page and so empty every form. It is given an ordinary failure instead.
 */

const plainFetch = window.fetch.bind(window);

/** @type {Promise<void> | null} Settles when the server that is away answers again. */
let serverReturn = null;

/** @param {HTMLElement} notice holds templates/connection.html */
function watchConnection(notice) {
  const show = (/** @type {string} */ name, /** @type {boolean} */ isShown) =>
    notice.querySelector(`[data-notice=${name}]`)?.toggleAttribute("hidden", !isShown);

  let hasQueuedPress = false;

  /** @param {Response | null} response a 403 has the app's own reason, unless it is from a hub or a proxy */
  async function showCause(response) {
    const refusal = response?.status === 403 && (await response.json().catch(() => ({})));
    const text = /** @type {HTMLElement} */ (notice.querySelector("[data-notice=refused]"));
    const reason = refusal ? (refusal.detail ?? text.dataset.otherwise) : "";
    if (text.textContent !== reason) text.textContent = reason; // or a screen reader would repeat it
    show("refused", Boolean(refusal));
    show("lost", !refusal);
  }

  function whenBack() {
    show("away", true);
    serverReturn ??= waitForServer(showCause).then(() => {
      serverReturn = null;
      show("away", false);
    });
    return serverReturn;
  }

  /** @type {(address: string, options: RequestInit) => Promise<Response>} */
  async function callHandler(address, options) {
    const { fn_index, trigger_id } = JSON.parse(`${options.body}`);
    const isRead = onlyReads(fn_index, trigger_id);
    if (address.includes("/queue/")) hasQueuedPress = !isRead;
    let response = await answerTo(address, options);
    if (!response) {
      const back = whenBack();
      // A press is never sent again, because it may have been carried out with only its answer lost.
      if (isRead) response = await back.then(() => answerTo(address, options));
    }
    if (!isRead) show("unanswered", !response);
    // Gradio takes this for a form that is not valid, with nothing to say of any field.
    return response ?? Response.json({ detail: [], error: [] }, { status: 422 });
  }

  function onBrokenQueue() {
    whenBack();
    if (hasQueuedPress) show("unanswered", true);
  }

  window.fetch = async (resource, options = {}) => {
    const address = resource instanceof Request ? resource.url : `${resource}`;
    if (/\/gradio_api\/(run\/|queue\/join)/.test(address)) return callHandler(address, options);
    const answer = plainFetch(resource, options);
    if (address.endsWith("/pulse"))
      answer.then(
        ({ status }) => (status === 403 ? whenBack() : undefined),
        (error) => (error instanceof TypeError ? whenBack() : undefined),
      );
    return address.includes("/gradio_api/queue/data") ? endedInOrder(answer, onBrokenQueue) : answer;
  };
}

/** @param {unknown[]} inputs */
function afterSavingUnlessAway(...inputs) {
  return serverReturn ? inputs : afterSaving(...inputs);
}

/**
 * Returns null if the server is away, which a proxy says with 502 or 503, or if it refuses the page.
 * @type {(address: string, options: RequestInit) => Promise<Response | null>}
 */
async function answerTo(address, options) {
  const response = await plainFetch(address, options).catch(() => null);
  return response && ![403, 502, 503].includes(response.status) ? response : null;
}

/**
 * Whether an event is one that changes nothing: a page or section that opens, an edit, a poll, or another's `then`.
 * @param {number} handler
 * @param {number | null} component the one that the event came from
 */
function onlyReads(handler, component) {
  const { components, dependencies } = window.gradio_config;
  const type = components.find(({ id }) => id === component)?.type;
  const binding = dependencies.find(({ id }) => id === handler);
  if (binding?.trigger_only_on_success) return false;
  const event = binding?.targets.find(([id]) => id === component)?.[1];
  return !["button click", "textbox submit", "html select"].includes(`${type} ${event}`);
}

/**
 * Handlers are called by number, so the page is reloaded if the app that answers has other ones, as after an upgrade.
 * @param {(response: Response | null) => Promise<void>} onAttempt
 */
async function waitForServer(onAttempt) {
  const wiring = (/** @type {GradioConfig} */ { dependencies }) =>
    JSON.stringify(dependencies.map(({ id, targets, inputs, outputs }) => [id, targets, inputs, outputs]));
  for (;;) {
    const response = await plainFetch(`${window.gradio_config.root}/config`).catch(() => null);
    await onAttempt(response);
    const config = response?.ok && (await response.json().catch(() => null));
    if (config && wiring(config) === wiring(window.gradio_config)) return;
    if (config || response?.status === 401) location.reload();
    await new Promise((resolve) => setTimeout(resolve, 2000));
  }
}

/**
 * Return the stream of the queued events' results. If it breaks, those that wait fail, and Gradio opens a new one.
 * @param {Promise<Response>} answer
 * @param {() => void} onBreak
 */
function endedInOrder(answer, onBreak) {
  const ending = ["unexpected_error", "close_stream"].map((msg) => `data: ${JSON.stringify({ msg })}\n\n`).join("");
  const { readable, writable } = new TransformStream();
  answer
    .then((response) => (response.ok && response.body?.pipeTo(writable, { preventAbort: true })) || Promise.reject())
    .catch((error) => {
      if (error?.name === "AbortError") return writable.abort(error);
      onBreak();
      return new Blob([ending]).stream().pipeTo(writable);
    })
    .catch(() => {}); // Gradio has stopped reading
  return new Response(readable);
}
