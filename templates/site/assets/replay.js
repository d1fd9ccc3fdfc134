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
  let shown = steps;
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
      // Each outcome has a track of its own, or a retry's bar would hide the refusal before it.
      const marks = [...lane.children];
      const tracks = [...new Set(marks.map((mark) => mark.classList[0]))];
      lane.style.setProperty("--tracks", tracks.length);
      for (const mark of marks) mark.style.setProperty("--track", tracks.indexOf(mark.classList[0]));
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
    flag(previous, "aria-disabled", steps[index] === shown[0]);
    flag(next, "aria-disabled", isAtEnd());
  }

  const isAtEnd = () => steps[current] === shown.at(-1);

  // The call that lies so many places from the current one, among those that are shown.
  function away(places) {
    const position = shown.indexOf(steps[current]) + places;
    return steps.indexOf(shown[Math.min(Math.max(position, 0), shown.length - 1)]);
  }

  function narrowTo(some, ...words) {
    shown = some;
    const kept = new Set(some);
    for (const step of steps) {
      step.row.hidden = !kept.has(step);
      step.mark.classList.toggle("ak-faint", !kept.has(step));
    }
    notice.hidden = words.length === 0;
    notice.replaceChildren(...words);
  }

  function go(index) {
    pause();
    move(index);
  }

  function move(index) {
    if (shown === steps || !shown.includes(steps[index])) narrowTo(steps);
    show(index);
    if (shown === steps) history.replaceState(history.state, "", `#${steps[current].row.id}`);
  }

  function pause() {
    clearInterval(timer);
    timer = null;
    play.textContent = "Play";
  }

  function playOrPause() {
    if (timer) return pause();
    if (isAtEnd()) move(away(-Infinity));
    play.textContent = "Pause";
    timer = setInterval(() => {
      move(away(1));
      if (isAtEnd()) pause();
    }, PLAY_MILLISECONDS);
  }

  // `#call-3` is one call of the whole replay, and `#calls-1-14,17` a replay of those alone.
  function followAddress() {
    const [, several, list] = /^#call(s?)-(.*)/.exec(location.hash) ?? [];
    if (list === undefined) return;
    const ranges = list.split(",").map((range) => range.split("-").map(Number));
    const named = steps.filter((_, index) =>
      ranges.some(([first, last = first]) => first <= index + 1 && index + 1 <= last),
    );
    pause();
    if (named.length === 0) {
      narrowTo(steps, `This run has no call ${list}: its calls are 1 to ${steps.length}. Here is the first.`);
    } else if (several) {
      const all = Object.assign(element("a", "", "Show all"), { href: `#${named[0].row.id}` });
      all.onclick = () => narrowTo(steps);
      narrowTo(named, `Only the ${named.length} calls that you followed, of ${steps.length}. `, all);
    } else {
      narrowTo(steps);
    }
    show(Math.max(steps.indexOf(named[0]), 0));
    player.focus({ preventScroll: true });
    player.scrollIntoView();
  }

  const previous = button("← Previous", () => go(away(-1)));
  const next = button("Next →", () => go(away(1)));
  const play = button("Play", playOrPause);
  const panel = element("div", "ak-step");
  const keys = element("span", "ak-details", "Keys: ← → Home End");
  const controls = element("div", "ak-controls", previous, next, play, keys);
  const notice = Object.assign(element("p", "ak-notice ak-caution"), { hidden: true, role: "status" });
  const player = element("div", "ak-player", notice, controls, timeline(), panel);
  player.tabIndex = 0;
  player.setAttribute("role", "group");
  player.setAttribute("aria-label", "Replay");
  panel.setAttribute("aria-live", "polite");
  player.onkeydown = (event) => {
    const moves = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity };
    if (!(event.key in moves) || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    go(away(moves[event.key]));
  };
  // The browser would jump to the table's row, away from the player.
  table.closest(".ak-main").addEventListener("click", (event) => {
    const hash = event.target.closest('a[href^="#call-"]')?.hash;
    if (!hash || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(steps.findIndex(({ row }) => `#${row.id}` === hash));
    player.focus({ preventScroll: true });
    if (!panel.contains(event.target) && event.target.isConnected) player.scrollIntoView();
  });
  table.closest(".ak-scroll").before(player);
  show(0);
  followAddress();
  // The browser scrolls to the table's row once more when the page has loaded.
  addEventListener("load", followAddress);
  addEventListener("hashchange", followAddress);
})();
