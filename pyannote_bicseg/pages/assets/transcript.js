// The transcript marks what is being said, and a click in it plays from there.
const pane = document.querySelector(".transcript");
const pieces = [...pane.querySelectorAll("span")];
let latest = 0; // a time that is out of order counts as the one before it
const starts = pieces.map((piece) => (latest = Math.max(latest, Number(piece.dataset.start))));
const READING_PAUSE = 4000; // milliseconds for which the pane stays where the user scrolled it
let [spoken, scrolledAt] = [undefined, -Infinity];

player.onMove = (time, { jumped }) => {
  const piece = pieces[starts.findLastIndex((start) => start <= time + 0.005)];
  if (piece === spoken && !jumped) return;
  spoken?.classList.remove("spoken");
  piece?.classList.add("spoken");
  spoken = piece;
  if (!jumped && performance.now() - scrolledAt < READING_PAUSE) return;
  // The player may cover the pane's lower part.
  const { top } = pane.getBoundingClientRect();
  const open = clamp(player.bar.offsetTop - top, 80, pane.clientHeight);
  const box = (piece ?? pieces[0]).getBoundingClientRect();
  if (box.top < top || box.bottom > top + open) pane.scrollTop += box.top - top - open / 4;
};

for (const event of ["wheel", "touchmove", "pointerdown", "keydown"]) {
  pane.addEventListener(event, () => (scrolledAt = performance.now()), { passive: true });
}
pane.onclick = ({ target }) => {
  const start = target.closest("[data-start]")?.dataset.start;
  if (start === undefined || !getSelection().isCollapsed) return; // text is being selected
  player.seek(Number(start));
  player.play();
};
