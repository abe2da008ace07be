// What the mouse, a finger and the keys do.
const SEEK = 5; // seconds for an arrow, or half of what is in sight if that is less
const DRAG = 5; // pixels that a click may slip
const DRAWN_AT_ONCE = 20; // timelines, as in report.css
const PRINTED_WIDTH = 560; // pixels

const player = new Player();
const timelines = new Map([...document.querySelectorAll(".recording")].map((s) => [s, new Timeline(s)]));
const inSight = new Set();

function attach(timeline) {
  const sheet = timeline.part(".sheet");
  const seconds = (pixels) => (pixels * timeline.span) / timeline.part(".axis").clientWidth;
  const on = (selector, act) => timeline.part(selector)?.addEventListener("click", act);
  on(".in", () => timeline.zoomIn());
  on(".out", () => timeline.zoomOut());
  on(".whole", () => timeline.zoomTo(Infinity));
  on(".play", () => (player.select(timeline), player.toggle()));
  timeline.part(".pan").oninput = ({ target }) => timeline.moveTo(Number(target.value));

  let press = null;
  sheet.onpointerdown = ({ button, clientX, target, pointerId }) => {
    if (button) return;
    press = { x: clientX, start: timeline.start, bar: target.bar, onCaption: target.closest(".caption") };
    sheet.setPointerCapture(pointerId);
  };
  sheet.onpointermove = ({ clientX }) => {
    if (!press) return;
    press.dragged ||= Math.abs(clientX - press.x) > DRAG;
    if (press.dragged) timeline.moveTo(press.start + seconds(press.x - clientX));
  };
  sheet.onpointercancel = () => (press = null);
  sheet.onpointerup = ({ clientX }) => {
    if (press && !press.dragged && !press.onCaption) {
      const time = timeline.timeAt(clientX);
      player.select(timeline);
      timeline.picked = press.bar;
      timeline.draw();
      player.seek(time);
      player.play();
    }
    press = null;
  };
  sheet.onwheel = (event) => {
    const { ctrlKey, metaKey, shiftKey, deltaX, deltaY, clientX } = event;
    const factor = Math.exp(clamp(deltaY, -50, 50) / 100);
    if (ctrlKey || metaKey) timeline.zoomTo(timeline.span * factor, timeline.timeAt(clientX));
    else if (Math.abs(deltaX) > Math.abs(deltaY)) timeline.moveTo(timeline.start + seconds(deltaX));
    else if (shiftKey) timeline.moveTo(timeline.start + seconds(deltaY));
    else return;
    event.preventDefault();
  };
}

// The keys serve what plays, or else a timeline that is on the screen.
function aim() {
  if (!player.playing && !inSight.has(player.timeline)) {
    player.select([...timelines.values()].find((timeline) => inSight.has(timeline)) ?? player.timeline);
  }
  return player.timeline;
}

const skip = (direction) => player.seek(player.time + direction * Math.min(SEEK, player.timeline.span / 2));
const KEYS = {
  " ": () => player.toggle(),
  ArrowLeft: () => skip(-1),
  ArrowRight: () => skip(1),
  "+": () => player.timeline.zoomIn(),
  "=": () => player.timeline.zoomIn(),
  "-": () => player.timeline.zoomOut(),
};

function onKey(event) {
  if (!KEYS[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
  if (!aim().hasAudio && event.key === " ") return;
  event.preventDefault(); // also on the way up, when Space would press the button in focus
  if (event.type === "keydown" && !(event.repeat && event.key === " ")) KEYS[event.key]();
}

// A report may have thousands of timelines, so all but the first are drawn on sight.
const watcher = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) {
    const timeline = timelines.get(target);
    inSight[isIntersecting ? "add" : "delete"](timeline);
    if (isIntersecting) timeline.draw();
  }
});
for (const [section, timeline] of timelines) {
  attach(timeline);
  watcher.observe(section);
}
[...timelines.values()].slice(0, DRAWN_AT_ONCE).forEach((timeline) => timeline.draw());
addEventListener("resize", () => inSight.forEach((timeline) => timeline.draw()));
addEventListener("beforeprint", () => timelines.forEach((timeline) => timeline.draw(PRINTED_WIDTH)));
addEventListener("afterprint", () => inSight.forEach((timeline) => timeline.draw()));
addEventListener("keydown", onKey);
addEventListener("keyup", onKey);
player.bar.querySelector(".play").onclick = () => (aim(), player.toggle());
player.select([...timelines.values()].find((timeline) => timeline.hasAudio) ?? timelines.values().next().value);
