// Turns a run's table of calls into a replay. All that it shows is copied from that table.
(() => {
  const table = document.querySelector(".ak-steps");
  const PLAY_MILLISECONDS = 1200;

  const element = (tag, className, ...children) => {
    const made = Object.assign(document.createElement(tag), { className });
    made.append(...children);
    return made;
  };
  const copies = (cell) => [...cell.childNodes].map((node) => node.cloneNode(true));
  const flag = (node, name, isSet) =>
    isSet ? node.setAttribute(name, "true") : node.removeAttribute(name);

  const steps = [...table.tBodies[0].rows].map((row) => {
    const [link, tool, outcome, at, took, details] = row.cells;
    return { row, link, tool, outcome, at, took, details, mark: element("span", "") };
  });
  let current = 0;
  let timer = null;

  // By the clock where every call has a time, and otherwise in order.
  function timeline() {
    const isTimed = steps.every(({ row }) => "at" in row.dataset);
    const spans = steps.map(({ row }, index) =>
      isTimed ? [Number(row.dataset.at), Number(row.dataset.took ?? 0)] : [index, 0.8],
    );
    const end = spans.reduce((latest, [start, length]) => Math.max(latest, start + length), 0) || 1;
    const lanes = new Map();
    steps.forEach((step, index) => {
      const name = step.tool.textContent;
      if (!lanes.has(name)) lanes.set(name, element("div", "ak-lane"));
      lanes.get(name).append(step.mark);
      step.mark.className = step.outcome.firstChild.classList[1];
      step.mark.classList.toggle("ak-noted", step.details.querySelector(".ak-note") !== null);
      step.mark.style.left = `${(100 * spans[index][0]) / end}%`;
      step.mark.style.width = `${(100 * spans[index][1]) / end}%`;
      step.mark.title = `#${index + 1} ${name}: ${step.outcome.textContent}`;
    });
    const grid = element("div", "ak-lanes");
    for (const [name, lane] of lanes) {
      lane.onclick = (event) => go(nearest(lane, event));
      grid.append(element("code", "", name), lane);
    }
    const ends = isTimed ? ["0 s", clock(end)] : ["first call", "last call (times not logged)"];
    grid.append(element("div", "ak-details", ...ends.map((text) => element("span", "", text))));
    return grid;
  }

  function clock(seconds) {
    return seconds < 120 ? `${seconds.toPrecision(3)} s` : `${Math.round(seconds / 60)} min`;
  }

  // A short call is a few pixels wide, so a click beside it counts too.
  function nearest(lane, { clientX, target }) {
    const distance = (mark) => {
      const { left, right } = mark.getBoundingClientRect();
      return mark === target ? -1 : Math.max(left - clientX, clientX - right, 0);
    };
    const best = [...lane.children].reduce((a, b) => (distance(b) < distance(a) ? b : a));
    return steps.findIndex(({ mark }) => mark === best);
  }

  function button(label, action) {
    return Object.assign(element("button", "", label), { type: "button", onclick: action });
  }

  function show(index) {
    for (const [position, isCurrent] of [[current, false], [index, true]]) {
      flag(steps[position].row, "aria-current", isCurrent);
      flag(steps[position].mark, "aria-current", isCurrent);
    }
    current = index;
    const { link, tool, outcome, at, took, details, row } = steps[index];
    const permalink = link.firstChild.cloneNode();
    permalink.textContent = `Call ${index + 1} of ${steps.length}`;
    const began = "at" in row.dataset && index > 0 ? `Began at ${at.textContent}. ` : "";
    const lasted = "took" in row.dataset ? `Took ${took.textContent}. ` : "";
    const meaning = details.querySelector(".ak-reason")?.title ?? "";
    panel.replaceChildren(
      element("p", "", element("strong", "", permalink), " ", ...copies(tool), " ", ...copies(outcome)),
      element("p", "ak-details", began + lasted + meaning),
      ...copies(details),
    );
    for (const folded of panel.querySelectorAll("details")) folded.open = true;
    flag(previous, "aria-disabled", index === 0);
    flag(next, "aria-disabled", index === steps.length - 1);
  }

  function go(index) {
    pause();
    move(index);
  }

  function move(index) {
    show(Math.min(Math.max(index, 0), steps.length - 1));
    history.replaceState(history.state, "", `#${steps[current].row.id}`);
  }

  function pause() {
    clearInterval(timer);
    timer = null;
    play.textContent = "Play";
  }

  function playOrPause() {
    if (timer) return pause();
    if (current === steps.length - 1) move(0);
    play.textContent = "Pause";
    timer = setInterval(() => {
      move(current + 1);
      if (current === steps.length - 1) pause();
    }, PLAY_MILLISECONDS);
  }

  function followAddress() {
    const index = steps.findIndex(({ row }) => `#${row.id}` === location.hash);
    if (index < 0) return;
    go(index);
    player.focus({ preventScroll: true });
    player.scrollIntoView();
  }

  const previous = button("← Previous", () => go(current - 1));
  const next = button("Next →", () => go(current + 1));
  const play = button("Play", playOrPause);
  const panel = element("div", "ak-step");
  const keys = element("span", "ak-details", "Keys: ← → Home End");
  const controls = element("div", "ak-controls", previous, next, play, keys);
  const player = element("div", "ak-player", controls, timeline(), panel);
  player.tabIndex = 0;
  player.setAttribute("role", "group");
  player.setAttribute("aria-label", "Replay");
  panel.setAttribute("aria-live", "polite");
  player.onkeydown = (event) => {
    const moves = { ArrowLeft: current - 1, ArrowRight: current + 1, Home: 0, End: Infinity };
    if (!(event.key in moves) || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    go(moves[event.key]);
  };
  table.closest(".ak-scroll").before(player);
  show(0);
  followAddress();
  // The browser scrolls to the table's row once more when the page has loaded.
  addEventListener("load", followAddress);
  addEventListener("hashchange", followAddress);
})();
