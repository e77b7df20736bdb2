// Streamlit calls a component on every change of data or theme. What it built carries on, so a
// rerun leaves a recording, a zoom or a half-typed note alone.
/** @import { Send } from "../../../visualizers/web/types.js" */
/** @import { Built, Component } from "./types.js" */

/** It is built anew when `idOf` its data changes, and is then told the data of the one before.
 * @template Data @param {(parent: ParentNode, data: Data, send: Send, before?: Data) => Built<Data>} build
 * @param {(data: Data) => string} idOf */
export function mounting(build, idOf = () => "") {
  /** @type {WeakMap<ShadowRoot, {data: Data, built: Built<Data>}>} */
  const made = new WeakMap();
  return (/** @type {Component<Data>} */ { data, parentElement, setTriggerValue }) => {
    const send = (/** @type {object} */ event) => setTriggerValue("event", event);
    let own = made.get(parentElement);
    if (!own || idOf(own.data) !== idOf(data)) {
      own?.built.destroy();
      own = { data, built: build(parentElement, data, send, own?.data) };
      made.set(parentElement, own);
    }
    own.built.update?.(data, send);
    return () => {
      made.get(parentElement)?.built.destroy();
      made.delete(parentElement);
    };
  };
}
