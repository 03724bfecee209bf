/** The script of `/review`: the screen without Gradio. */

import { httpBackend } from "./api.js";
import { mountWithTabs } from "./views/tabs.js";

mountWithTabs(httpBackend(new URL("..", import.meta.url).href));
