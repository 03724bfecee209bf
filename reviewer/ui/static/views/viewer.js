import { el, part, setText } from "../dom.js";
import { t } from "../messages.js";
import { AFTER_PAINT_MS, isDraft, paint } from "../state/picture.js";

/** In screen pixels per pixel of the original. */
const MAX_SCALE = 8;

/** The photo, with zoom and pan by wheel, drag, pinch and key. It says when it could use more detail. */
export class Viewer {
  /** @type {Exclude<Picture, PhotoFault> | null} */
  #photo = null;
  /** @type {Map<number, { x: number, y: number }>} */
  #pointers = new Map();
  #box = { width: 0, height: 0 };
  /** The point at the middle of the stage, as shares of the photo's width and height. */
  #centre = { x: 0.5, y: 0.5 };
  /** Times the size that fits. */
  #zoom = 1;
  #stage;
  #readout;
  #note;
  /** @type {Map<ImageBitmap, ImageBitmap | null>} This photo and the next, shrunk to fit, by their own bitmaps. */
  #fitted = new Map();
  #prepareTimer = 0;
  #want;
  #canvas = el("canvas", { role: "img", ariaLabel: t("photo.under_review") });

  /**
   * @param {HTMLElement} root
   * @param {(wanted: DetailWanted) => void} want
   */
  constructor(root, want) {
    this.#want = want;
    this.#note = part(root, "reduced");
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

  /** @param {Picture | undefined} picture */
  show(picture) {
    this.#photo = picture && "bitmap" in picture ? picture : null;
    this.#stage.replaceChildren(...(this.#photo ? [this.#canvas] : []));
    this.#note.hidden = true;
    // The observer tells the size only with the next frame, and a key can come before that.
    if (!this.#box.width) this.#box = this.#stage.getBoundingClientRect();
    this.#want(null);
    this.fit();
  }

  /** @param {Picture | undefined} picture the same photo, perhaps in more detail. The zoom stays as it is. */
  sharpen(picture) {
    if (!picture || picture === this.#photo || !("bitmap" in picture)) return;
    this.#photo = picture;
    this.#place();
  }

  /** @param {Picture | undefined} picture the next one. It is shrunk now, so that a key does not wait for that. */
  prepare(picture) {
    if (!picture || !("bitmap" in picture) || this.#fitted.has(picture.bitmap)) return;
    clearTimeout(this.#prepareTimer);
    this.#prepareTimer = setTimeout(async () => {
      const { bitmap, width, height } = picture;
      for (const [source, fitted] of this.#fitted) {
        if (source === this.#photo?.bitmap) continue;
        fitted?.close();
        this.#fitted.delete(source);
      }
      const scale = Math.min(this.#box.width / width, this.#box.height / height);
      const [resizeWidth, resizeHeight] = [width, height].map((side) =>
        Math.round(Math.round(side * scale) * devicePixelRatio),
      );
      const shrinking = createImageBitmap(bitmap, { resizeWidth, resizeHeight, resizeQuality: "medium" });
      this.#fitted.set(bitmap, await shrinking.catch(() => null));
    }, AFTER_PAINT_MS);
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
    if (!photo) return;
    if (!this.#scale) return this.#want("hidden");
    const [width, height] = [photo.width * this.#scale, photo.height * this.#scale];
    const clamp = (/** @type {number} */ share, /** @type {number} */ visible) => {
      const edge = Math.min(0.5, visible / 2);
      return Math.min(1 - edge, Math.max(edge, share));
    };
    const box = this.#box;
    this.#centre = { x: clamp(this.#centre.x, box.width / width), y: clamp(this.#centre.y, box.height / height) };
    const shown = { width: Math.min(1, box.width / width), height: Math.min(1, box.height / height) };
    const crop = { x: this.#centre.x - shown.width / 2, y: this.#centre.y - shown.height / 2, ...shown };
    const [across, down] = [Math.round(shown.width * width), Math.round(shown.height * height)];
    const [left, top] = [Math.round((box.width - across) / 2), Math.round((box.height - down) / 2)];
    this.#canvas.style.cssText = `width:${across}px;height:${down}px;left:${left}px;top:${top}px`;
    const fitted = this.#zoom === 1 && this.#fitted.get(photo.bitmap);
    const source = fitted && fitted.width === Math.round(across * devicePixelRatio) ? fitted : photo.bitmap;
    paint(this.#canvas, source, across * devicePixelRatio, down * devicePixelRatio, crop);
    const isZoomed = this.#zoom > 1;
    this.#stage.classList.toggle("cr-zoomed", isZoomed);
    const percent = String(Math.round(this.#scale * 100));
    this.#readout.textContent = t(isZoomed ? "photo.zoom" : "photo.fit", { percent });

    // What hard compression blurs is lost from sight only at half the size.
    const [has, needs] = [photo.bitmap.width, width * devicePixelRatio];
    const isCoarse = isDraft(photo) ? has < 2 * needs : isZoomed && has < needs;
    const note = photo.more ? "photo.coarse" : has < photo.width && "photo.reduced";
    setText(this.#note, isCoarse && note && t(note));
    this.#want(isCoarse && photo.more ? (isZoomed ? "zoom" : "fit") : null);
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
