import { Refusal } from "../errors.js";
import { t } from "../messages.js";

/**
 * Fetch a photo and decode it, ready to paint. It is held in memory, so it can be shown again with the server away.
 * @param {ProjectBackend} backend
 * @param {number} photo
 * @param {PhotoSize} size
 * @returns {Promise<Picture>}
 */
export async function loadPicture(backend, photo, size, blind = false) {
  const image = Object.assign(new Image(), { alt: t("photo.under_review"), draggable: false });
  try {
    const { blob, width, height } = await backend.photo(photo, size, blind);
    image.src = URL.createObjectURL(blob);
    return await image.decode().then(
      () => ({ image, width, height }),
      () => ({ fault: t("photo.damaged") }),
    );
  } catch (error) {
    if (error instanceof Refusal) return { fault: error.message };
    throw error;
  } finally {
    URL.revokeObjectURL(image.src);
  }
}
