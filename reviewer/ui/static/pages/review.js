/** Mounts the review screen in Gradio's page. */

/** @param {HTMLElement} host */
async function mountReviewScreen(host) {
  const main = await import(`${window.gradio_config.root}/reviewer/static/main.js`);
  main.mount(host);
}
