// An exclusive lock on a file, shared by the tabs of one course, which its holder yields on request.

import { BASE_URL } from "./jupyterlab.js";

const HANDOVER_TIMEOUT_MS = 5000;

export class FileLock {
  #name;
  #channel;
  #onRequested;
  #release = null;
  #isDisposed = false;

  /** `onRequested` is called when another tab asks for the held lock, or has stolen it. */
  constructor(path, onRequested) {
    this.#name = BASE_URL + path;
    this.#onRequested = onRequested;
    this.#channel = new BroadcastChannel(this.#name);
    this.#channel.onmessage = () => this.#release && onRequested();
  }

  /** Acquire the lock if it is free, and return whether it was. */
  tryAcquire() {
    return this.#request({ ifAvailable: true });
  }

  /** Ask the holder for the lock, and steal it from one that is suspended or hung. */
  async takeOver() {
    const isGranted = this.#request({ signal: AbortSignal.timeout(HANDOVER_TIMEOUT_MS) });
    this.#channel.postMessage("release");
    if (!(await isGranted) && !this.#isDisposed) await this.#request({ steal: true });
  }

  dispose() {
    this.#isDisposed = true;
    this.#release?.();
    this.#release = null;
    this.#channel.close();
  }

  async #request(options) {
    if (!navigator.locks) return true; // without HTTPS, saving.js alone handles a second tab
    return new Promise((resolve) => {
      const hold = (lock) => {
        resolve(Boolean(lock));
        if (lock && !this.#isDisposed) return new Promise((release) => (this.#release = release));
      };
      navigator.locks.request(this.#name, options, hold).catch(() => {
        resolve(false);
        if (this.#release) this.#onRequested();
      });
    });
  }
}
