// Takes wait in the browser's own storage, from their first second until the server has them.
// A tab locks the take that it is recording or sending, and the lock goes with the page.
/** @import { KeptTake } from "./types.js" */

const DATABASE = "vocal-coach-recordings";

/** @template T @param {IDBRequest<T>} request @returns {Promise<T>} */
function answer(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/** @type {Promise<IDBDatabase> | undefined} */
let database;

/** @param {"takes" | "pieces"} name */
async function shelf(name) {
  database ??= answer(Object.assign(indexedDB.open(DATABASE), {
    /** @this {IDBOpenDBRequest} */
    onupgradeneeded() {
      for (const each of ["takes", "pieces"]) this.result.createObjectStore(each);
    },
  }));
  return (await database).transaction(name, "readwrite").objectStore(name);
}

/** @param {KeptTake} take */
function piecesRange({ id }) {
  return IDBKeyRange.bound([id, 0], [id, Infinity]);
}

export const keeping = {
  /** @param {KeptTake} take @param {Int16Array} piece @param {number} index */
  async add(take, piece, index) {
    if (!index) {
      sessionStorage.setItem(`${DATABASE} ${take.id}`, "ours");
      (await shelf("takes")).put(take, take.id);
    }
    await answer((await shelf("pieces")).put(piece, [take.id, index]));
  },

  /** @returns {Promise<KeptTake[]>} */
  takes: async () => answer((await shelf("takes")).getAll()),

  /** @param {KeptTake} take @returns {Promise<Int16Array<ArrayBuffer>[]>} */
  pieces: async (take) => answer((await shelf("pieces")).getAll(piecesRange(take))),

  /** Whether this very tab recorded it. @param {KeptTake} take */
  isOurs: (take) => !!sessionStorage.getItem(`${DATABASE} ${take.id}`),

  /** @param {KeptTake} take */
  async erase(take) {
    await answer((await shelf("pieces")).delete(piecesRange(take)));
    await answer((await shelf("takes")).delete(take.id));
    sessionStorage.removeItem(`${DATABASE} ${take.id}`);
  },

  /** Gives a function that lets go, or null if another has it and we would not wait.
   * @param {KeptTake} take @param {boolean} wait @returns {Promise<(() => void) | null>} */
  lock: (take, wait) => new Promise((resolve, reject) => {
    const hold = (/** @type {Lock | null} */ lock) => (lock ? new Promise((release) => resolve(() => release(null))) : resolve(null));
    navigator.locks.request(`${DATABASE} ${take.id}`, { ifAvailable: !wait }, hold).catch(reject);
  }),
};
