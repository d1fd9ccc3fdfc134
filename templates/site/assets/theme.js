// Mends two things in Material's frame: its menu takes no focus, and its search finds any part of
// a run's ID or a date.
(() => {
  const drawer = document.getElementById("__drawer");
  const opener = document.querySelector('.md-header label[for="__drawer"]');
  const menu = document.querySelector(".md-sidebar--primary");
  if (drawer && opener && menu) {
    const showState = () => opener.setAttribute("aria-expanded", drawer.checked);
    Object.assign(opener, { tabIndex: 0, role: "button", ariaLabel: "Menu" });
    showState();
    drawer.addEventListener("change", showState);
    opener.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      // The theme also clicks a label on Enter, which would close the menu again.
      event.preventDefault();
      event.stopPropagation();
      drawer.click();
      const start = menu.querySelector("a.md-nav__link--active") ?? menu.querySelector("a.md-nav__link");
      if (drawer.checked) start?.focus();
    });
    menu.addEventListener("keydown", (event) => {
      if (event.key === "Escape" && drawer.checked) opener.focus();
    });
    // An open menu covers the page, so it closes when the focus leaves it.
    document.addEventListener("focusin", ({ target }) => {
      if (drawer.checked && target !== drawer && !menu.contains(target)) drawer.click();
    });
  }

  // Search splits a word at its hyphens and dots, and is content with any one part. So ask for
  // them all. A report's date is its tag, with hyphens that do not split.
  const strictly = (word) => {
    if (/^\d{4}-\d\d(-\d\d?)?$/.test(word)) return `+tags:${word.replaceAll("-", "\u2011")}*`;
    const parts = word.split(/[-/`]|\.(?!\d)|#\d*$/).filter((part) => /[\p{L}\p{N}]/u.test(part));
    const isPlain = parts.length > 1 && !/[:"*~^+]/.test(parts.join(""));
    return isPlain ? `${parts.map((part) => `+${part}`).join(" ")}*` : word;
  };
  const QUERY = 2;
  const post = Worker.prototype.postMessage;
  Worker.prototype.postMessage = function (message, ...rest) {
    const isQuery = message?.type === QUERY && typeof message.data === "string";
    const sent = isQuery ? { ...message, data: message.data.replace(/\S+/g, strictly) } : message;
    return post.call(this, sent, ...rest);
  };
})();
