import "uplot/dist/uPlot.min.css";
import "../styles/common.css";
import "./shell.css";
import "./overview.css";
import "./search.css";

import { render } from "preact";

import { session, startSession } from "../lib/session";
import { recall } from "../lib/storage";
import { useStore } from "../lib/store";
import { setTheme } from "../lib/theme";
import { Shell, THEME_SETTING } from "./shell";
import { SignIn } from "./sign-in";

function Console() {
  const now = useStore(session);
  return now.state === "open" ? <Shell key={now.key.id} /> : <SignIn now={now} />;
}

setTheme(recall("localStorage", THEME_SETTING));
startSession("key");
render(<Console />, document.body);
