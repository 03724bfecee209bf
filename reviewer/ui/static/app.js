/** What the scripts in `pages` use of the screen. They import it from here, so that it reaches them as one file. */

export { httpBackend, instructionsBackend } from "./api.js";
export { mount } from "./main.js";
export { listenToAgreement } from "./views/agreement.js";
export { mountBrowse } from "./views/browse.js";
export { mountInbox } from "./views/inbox.js";
export { mountInstructionsEditor } from "./views/instructions_editor.js";
export { mountOverview } from "./views/overview.js";
