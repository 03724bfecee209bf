/** Talking to routes/. */

const PATIENCE_MS = 40_000;

/** The server understood and said no, so asking again will not help. */
export class Refusal extends Error {}

/** The server failed on this request. It may manage others. */
export class ServerFault extends Error {}

export const CONNECTION_LOST = "The connection is lost.";

/** The reviewer's name, where it is not the one of the server's machine. */
export const caller = { name: "" };

/** @param {string} path */
export function url(path) {
  return `${window.gradio_config.root}/reviewer/${path}`;
}

let leaving = false;

/** Work that is not saved yet stays in the browser, and is sent once its author has signed in again. */
export function goToSignIn() {
  if (!leaving) location.replace(`${window.gradio_config.root}/`);
  leaving = true;
}

/**
 * @param {string} path
 * @param {RequestInit} options
 */
async function request(path, options = {}) {
  const headers = { "Content-Type": "application/json", Reviewer: encodeURIComponent(caller.name.toWellFormed()) };
  const response = await fetch(url(path), { ...options, headers, signal: AbortSignal.timeout(PATIENCE_MS) }).catch(
    () => {
      throw new Error(CONNECTION_LOST);
    },
  );
  if (response.ok) return response;
  if (response.status === 401) goToSignIn();
  const { detail } = await response.json().catch(() => ({}));
  const message = typeof detail === "string" ? detail : `The server answered with error ${response.status}.`;
  if ([409, 413, 422].includes(response.status)) throw new Refusal(message);
  throw [400, 500].includes(response.status) ? new ServerFault(message) : new Error(message);
}

/**
 * @param {string} path
 * @param {Record<string, string | number | boolean | number[] | null>} query
 */
export async function get(path, query = {}) {
  const pairs = Object.entries(query).flatMap(([key, value]) => [value ?? []].flat().map((item) => [key, `${item}`]));
  return (await request(`${path}?${new URLSearchParams(pairs)}`)).json();
}

/**
 * @param {string} path
 * @param {object} body
 * @param {boolean} keepalive whether it is to outlast the page
 */
export async function post(path, body, keepalive = false) {
  // Half an emoji, as cutting or pasting can leave, is no text that a database can hold.
  const text = JSON.stringify(body, (_, value) => (typeof value === "string" ? value.toWellFormed() : value));
  return (await request(path, { method: "POST", body: text, keepalive })).json();
}

/**
 * A photo, decoded and ready to paint. It is held in memory, so it can be shown again with the server away.
 * @param {string} path
 * @returns {Promise<Picture>}
 */
export async function picture(path) {
  const image = Object.assign(new Image(), { alt: "The photo under review", draggable: false });
  try {
    const response = await request(path);
    const [width, height] = String(response.headers.get("Original-Size")).split("x").map(Number);
    image.src = URL.createObjectURL(await response.blob());
    const decoded = await image.decode().then(
      () => true,
      () => false,
    );
    return decoded ? { image, width, height } : { fault: "This photo is damaged, and the browser cannot show it." };
  } catch (error) {
    if (error instanceof Refusal) return { fault: error.message };
    throw error;
  } finally {
    URL.revokeObjectURL(image.src);
  }
}
