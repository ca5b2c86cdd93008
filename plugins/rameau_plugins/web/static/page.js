// The server writes all HTML, with every text escaped. Each module looks for its own elements.
import "./downloads.js";
import "./drafts.js";
import "./forms.js";
import "./fragments.js";
import "./menus.js";
import "./ticks.js";
import "./uploads.js";
import "./correcting.js";
import "./examples.js";
import "./question.js";
