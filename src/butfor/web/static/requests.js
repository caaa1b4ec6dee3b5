// Requests to the server, of which only the newest of each kind matters.

export class Channel {
  #current = null;

  /** `busy` is the element that shows that a reply is awaited. */
  constructor(busy) {
    this.busy = busy;
  }

  /** Resolves to {reply} or {error}, or to null if a later request has replaced this one. */
  async send(route, body) {
    this.cancel();
    const request = (this.#current = new AbortController());
    this.busy.setAttribute("aria-busy", "true");
    let outcome;
    try {
      const response = await fetch(`api/${route}`, {
        method: "POST",
        headers: { "Content-Type": "application/json" },
        body: JSON.stringify(body),
        signal: request.signal,
      });
      outcome = { [response.ok ? "reply" : "error"]: await response.json() };
    } catch {
      outcome = { error: { message: "No reply came. Is `butfor serve` still running?" } };
    }
    if (request.signal.aborted) return null;
    this.busy.removeAttribute("aria-busy");
    return outcome;
  }

  cancel() {
    this.#current?.abort();
    this.busy.removeAttribute("aria-busy");
  }
}
