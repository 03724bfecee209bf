/** The tags on a photo. Each change goes through the outbox by itself, so it holds whatever becomes of the photo. */

import { NO_PHOTO, newKey } from "./outbox.js";

/**
 * @param {number[]} ids
 * @param {ActionBody} body
 */
export function afterChange(ids, { tag, action }) {
  const others = ids.filter((id) => id !== tag);
  return action === "put on" ? [...others, Number(tag)].sort((one, other) => one - other) : others;
}

/**
 * Return the tags that the card shows, with the changes that the server does not have yet.
 * @param {ReviewSession} session
 * @param {Api.Card} card
 */
export function tagsOn({ info, outbox }, card) {
  if (!info.pulse.tags.length) return [];
  const unsent = outbox.waiting.filter(({ route, body }) => route === "tag" && body.photo === card.photo);
  const ids = unsent.reduce((carried, { body }) => afterChange(carried, body), card.tags);
  return info.pulse.tags.filter(({ id }) => ids.includes(id));
}

/**
 * Put the tag on or take it off, and return whether it is now on. One who rules sees, and takes off, everybody's.
 * @param {ReviewSession} session
 * @param {Api.Card} card
 * @param {Api.Tag} tag
 */
export function toggleTag(session, card, tag) {
  const wasOn = tagsOn(session, card).some(({ id }) => id === tag.id);
  const action = !wasOn ? "put on" : card.role === "ruling" ? "cleared" : "taken off";
  const body = { key: newKey(), photo: card.photo, tag: tag.id, action };
  card.tags = afterChange(card.tags, body);
  session.outbox.add({ route: "tag", body, photo: NO_PHOTO, role: card.role, done: 0 });
  return !wasOn;
}

/**
 * Bring the cards in line up to date with a change that the server has saved or refused.
 * @param {Entry[]} entries
 * @param {Action} action
 */
export function followTagging(entries, { body, refused }) {
  const outcome = refused ? { ...body, action: body.action === "put on" ? "taken off" : "put on" } : body;
  for (const { card } of entries) if (card.photo === body.photo) card.tags = afterChange(card.tags, outcome);
}
