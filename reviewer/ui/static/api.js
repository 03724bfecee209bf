/** Talking to routes.py. */

const PATIENCE_MS = 40_000;

/** The server understood and said no, so asking again will not help. */
export class Refusal extends Error {}

/** @param {string} path */
export function url(path) {
  return `${window.gradio_config.root}/reviewer/${path}`;
}

/**
 * @param {string} path
 * @param {object} [body] makes it a POST
 */
export async function request(path, body) {
  const post = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(url(path), { ...post, signal: AbortSignal.timeout(PATIENCE_MS) }).catch(() => {
    throw new Error("The server cannot be reached.");
  });
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({}));
  const message = typeof detail === "string" ? detail : `The server answered with error ${response.status}.`;
  throw [409, 422].includes(response.status) ? new Refusal(message) : new Error(message);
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
