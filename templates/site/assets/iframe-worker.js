// Browsers start no Worker from file://, and the theme's search is one. There, its script runs in
// a hidden frame, behind as much of the Worker interface as Material and Zensical use.
if (location.protocol === "file:") {
  window.Worker = class extends EventTarget {
    onmessage = null;
    #frame = document.createElement("iframe");
    #started;

    constructor(url) {
      super();
      this.addEventListener("message", (event) => this.onmessage?.(event));
      const frame = this.#frame;
      frame.hidden = true;
      frame.srcdoc = "<!doctype html>";
      this.#started = new Promise((resolve) => {
        frame.onload = () => {
          const scope = frame.contentWindow;
          scope.postMessage = (data) => this.dispatchEvent(new MessageEvent("message", { data }));
          const script = scope.document.createElement("script");
          script.src = new URL(url, document.baseURI);
          script.onload = () => resolve(scope);
          scope.document.head.append(script);
        };
      });
      document.body.append(frame);
    }

    terminate() {
      this.#frame.remove();
    }

    async postMessage(message) {
      const scope = await this.#started;
      // A copy, as a real worker would get: the search changes what it is given.
      const data = scope.structuredClone(message);
      scope.dispatchEvent(new scope.MessageEvent("message", { data }));
    }
  };
}
