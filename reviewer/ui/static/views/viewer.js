import { part } from "../dom.js";
import { t } from "../messages.js";

/** In screen pixels per pixel of the original. */
const MAX_SCALE = 8;

/** The photo, with zoom and pan by wheel, drag, pinch and key. The original is fetched when the preview runs out. */
export class Viewer {
  /** @type {{ image: HTMLImageElement, width: number, height: number } | null} */
  #photo = null;
  /** @type {(() => Promise<Picture>) | null} */
  #fetchOriginal = null;
  /** @type {Map<number, { x: number, y: number }>} */
  #pointers = new Map();
  #box = { width: 0, height: 0 };
  /** The point at the middle of the stage, as shares of the photo's width and height. */
  #centre = { x: 0.5, y: 0.5 };
  /** Times the size that fits. */
  #zoom = 1;
  #stage;
  #readout;

  /** @param {HTMLElement} root */
  constructor(root) {
    const stage = part(root, "stage");
    this.#stage = stage;
    this.#readout = part(root, "zoom");
    new ResizeObserver(([{ contentRect }]) => {
      this.#box = contentRect;
      this.#place();
    }).observe(stage);
    stage.onwheel = (event) => {
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
      this.zoomBy(Math.exp(-pixels / (event.ctrlKey ? 100 : 400)), this.#offset(event));
    };
    stage.ondblclick = (event) => this.toggle(this.#offset(event));
    stage.onpointerdown = (event) => {
      stage.setPointerCapture(event.pointerId);
      this.#pointers.set(event.pointerId, this.#offset(event));
    };
    stage.onpointermove = (event) => this.#drag(event);
    stage.onlostpointercapture = (event) => this.#pointers.delete(event.pointerId);
  }

  /**
   * @param {Picture | undefined} picture
   * @param {(() => Promise<Picture>) | null} fetchOriginal
   */
  show(picture, fetchOriginal) {
    this.#photo = picture && "image" in picture ? { ...picture } : null;
    this.#fetchOriginal = fetchOriginal;
    this.#stage.replaceChildren(...(this.#photo ? [this.#photo.image] : []));
    this.fit();
  }

  fit() {
    this.#zoom = 1;
    this.#place();
  }

  /** Switch between the whole photo and the original's pixels; a small photo, already past those, is doubled. */
  toggle(at = { x: 0, y: 0 }) {
    if (this.#zoom > 1) this.fit();
    else this.zoomBy(this.#scale < 0.8 ? 1 / this.#scale : 2, at);
  }

  /**
   * @param {number} factor
   * @param {{ x: number, y: number }} at the point that stays put, from the middle of the stage
   */
  zoomBy(factor, at = { x: 0, y: 0 }) {
    const before = this.#zoom;
    this.#zoom = Math.max(1, Math.min(before * factor, Math.max(4, (before * MAX_SCALE) / this.#scale)));
    const grown = this.#zoom / before - 1;
    this.pan(at.x * grown, at.y * grown);
  }

  /**
   * @param {number} x screen pixels to look further right
   * @param {number} y and further down
   */
  pan(x, y) {
    if (!this.#photo || !this.#scale) return;
    this.#centre.x += x / (this.#photo.width * this.#scale);
    this.#centre.y += y / (this.#photo.height * this.#scale);
    this.#place();
  }

  get #scale() {
    const photo = this.#photo;
    return photo ? this.#zoom * Math.min(this.#box.width / photo.width, this.#box.height / photo.height) : 1;
  }

  #place() {
    const photo = this.#photo;
    if (!photo || !this.#scale) return;
    const [width, height] = [photo.width * this.#scale, photo.height * this.#scale];
    const clamp = (/** @type {number} */ share, /** @type {number} */ visible) => {
      const edge = Math.min(0.5, visible / 2);
      return Math.min(1 - edge, Math.max(edge, share));
    };
    const box = this.#box;
    this.#centre = { x: clamp(this.#centre.x, box.width / width), y: clamp(this.#centre.y, box.height / height) };
    const [left, top] = [box.width / 2 - this.#centre.x * width, box.height / 2 - this.#centre.y * height];
    photo.image.style.cssText = `width:${width}px;height:${height}px;left:${left}px;top:${top}px`;
    this.#stage.classList.toggle("cr-zoomed", this.#zoom > 1);
    const isCoarse = photo.image.naturalWidth < Math.min(photo.width, width * devicePixelRatio) && this.#zoom > 1;
    const readout = isCoarse ? "photo.zoom_preview" : this.#zoom > 1 ? "photo.zoom" : "photo.fit";
    this.#readout.textContent = t(readout, { percent: String(Math.round(this.#scale * 100)) });
    if (isCoarse) this.#loadOriginal(photo);
  }

  /** @param {{ image: HTMLImageElement }} photo */
  async #loadOriginal(photo) {
    const fetchOriginal = this.#fetchOriginal;
    if (!fetchOriginal) return;
    this.#fetchOriginal = null;
    const original = await fetchOriginal().catch(() => null);
    if (this.#photo !== photo) return;
    if (original && "image" in original) {
      photo.image = original.image;
      this.#stage.replaceChildren(original.image);
      this.#place();
    } else {
      this.#fetchOriginal = fetchOriginal;
    }
  }

  /** @param {PointerEvent} event */
  #drag(event) {
    const [from, to] = [this.#pointers.get(event.pointerId), this.#offset(event)];
    if (!from) return;
    this.#pointers.set(event.pointerId, to);
    const other = [...this.#pointers.values()].find((point) => point !== to);
    if (!other) return this.pan(from.x - to.x, from.y - to.y);
    const spread = (/** @type {typeof to} */ point) => Math.hypot(point.x - other.x, point.y - other.y) || 1;
    this.zoomBy(spread(to) / spread(from), other);
  }

  /** @param {MouseEvent} event */
  #offset(event) {
    const { left, top, width, height } = this.#stage.getBoundingClientRect();
    return { x: event.clientX - left - width / 2, y: event.clientY - top - height / 2 };
  }
}
