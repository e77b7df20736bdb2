// Loads the page's scripts into one scope, as the app does, over the least of a browser they need.
import { readdirSync, readFileSync } from "node:fs";

const ROOT = new URL("../../", import.meta.url);
const VIEWS = readdirSync(new URL("visualizers/web", ROOT)).filter((name) => name.endsWith(".js"));

class Element extends EventTarget {
  children = [];
  attributes = {};
  style = { setProperty() {} };
  classList = { toggle() {} };
  setAttribute(name, value) { this.attributes[name] = value; }
  append(...children) { this.children.push(...children); }
  prepend(...children) { this.children.unshift(...children); }
  getContext() {}
}

class Audio extends Element {
  paused = true;
  currentTime = 0;
  playbackRate = 1;
  readyState = 4;
  async play() { this.paused = false; }
  pause() { this.paused = true; }
}

globalThis.navigator ??= {};
Object.assign(globalThis, {
  window: new EventTarget(),
  document: { createElement: (tag) => (tag === "audio" ? new Audio() : new Element()) },
  ResizeObserver: class { observe() {} },
});

// Any name in that scope can be read off the result.
export function load(...more) {
  const paths = [...VIEWS.map((name) => `visualizers/web/${name}`), ...more];
  const code = paths.map((path) => readFileSync(new URL(path, ROOT), "utf8")).join("\n");
  const find = new Function(`${code.replace("export default", "const mount =")}; return (name) => eval(name);`)();
  return new Proxy({}, { get: (_, name) => find(name) });
}

export function textOf(node) {
  return typeof node === "string" ? node : node.children.map(textOf).join("");
}
