// The least of a browser that the scripts need.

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

export function textOf(node) {
  return typeof node === "string" ? node : node.children.map(textOf).join("");
}
