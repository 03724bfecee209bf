/** The lead's overview. The server words it, and it is read when it comes into sight and as the work goes on. */

import { el, setText, whenPresent } from "../dom.js";

const REFRESH_MS = 60_000;

/**
 * @param {HTMLElement} pages
 * @param {ReviewSession} session
 * @param {AbortSignal} signal
 */
export function mountOverview(pages, session, signal) {
  const backend = /** @type {ReportBackend} */ (session.backend);
  whenPresent(pages, "#overview [data-answers]", signal, (panel) => {
    const fault = el("p", { className: "message failed", role: "alert", hidden: true });
    let [requests, counted] = [0, ""];
    async function read() {
      if (document.hidden || !panel.checkVisibility()) return;
      const request = ++requests;
      panel.ariaBusy = "true";
      try {
        await session.outbox.flush();
        counted = JSON.stringify(session.tally);
        const html = await backend.overview();
        if (request !== requests || signal.aborted) return;
        panel.innerHTML = html; // the template has escaped all users' text
      } catch (error) {
        if (request !== requests) return;
        setText(fault, /** @type {Error} */ (error).message);
        panel.prepend(fault);
        setTimeout(() => request === requests && !signal.aborted && read(), 5000);
      }
      panel.ariaBusy = "false";
    }
    const observer = new IntersectionObserver((changes) => changes.at(-1)?.isIntersecting && read());
    observer.observe(panel);
    document.addEventListener("visibilitychange", read, { signal });
    const timer = setInterval(() => counted === JSON.stringify(session.tally) || read(), REFRESH_MS);
    signal.addEventListener("abort", () => {
      observer.disconnect();
      clearInterval(timer);
    });
  });
}
