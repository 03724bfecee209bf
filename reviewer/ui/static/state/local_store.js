/** What the browser keeps for one project and reviewer across reloads, shared by its tabs. */
export class LocalStore {
  /** @type {Map<string, string>} What the browser would not store: it lasts as long as this tab. */
  #unstored = new Map();
  #prefix;

  /** @param {string} scope */
  constructor(scope) {
    this.#prefix = `crop-reviewer:${scope}:`;
  }

  /** Whether everything would outlast this tab. */
  get durable() {
    return this.#unstored.size === 0;
  }

  /**
   * @param {string} name
   * @param {object} value
   */
  put(name, value) {
    try {
      localStorage.setItem(this.#prefix + name, JSON.stringify(value));
      this.#unstored.delete(name);
    } catch {
      this.#unstored.set(name, JSON.stringify(value));
    }
  }

  /** @param {string} name */
  get(name) {
    return JSON.parse(this.#unstored.get(name) ?? storage()?.getItem(this.#prefix + name) ?? "null");
  }

  /** @param {string} name */
  remove(name) {
    this.#unstored.delete(name);
    storage()?.removeItem(this.#prefix + name);
  }

  /** @param {string} prefix */
  names(prefix) {
    const stored = Object.keys(storage() ?? {}).filter((key) => key.startsWith(this.#prefix));
    const names = new Set([...stored.map((key) => key.slice(this.#prefix.length)), ...this.#unstored.keys()]);
    return [...names].filter((name) => name.startsWith(prefix)).sort();
  }
}

/** Merely naming localStorage throws where a browser blocks it, as some do inside a notebook's frame. */
function storage() {
  try {
    return localStorage;
  } catch {
    return null;
  }
}
