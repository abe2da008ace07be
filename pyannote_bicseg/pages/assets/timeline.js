// Only the stretch in sight is drawn, so three hours zoom as far and as fast as three seconds.
const STEPS = [0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 7200];
const NARROWEST = 0.1; // seconds in sight
const CLOSE = 10; // seconds in sight, from which a short bar has its name beside it

const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

function clock(seconds, decimals = 0) {
  const units = Math.round(Math.max(0, seconds) * 10 ** decimals);
  const whole = Math.floor(units / 10 ** decimals);
  const padded = (number, width = 2) => String(number).padStart(width, "0");
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  const fraction = decimals ? `.${padded(units % 10 ** decimals, decimals)}` : "";
  return `${hours ? `${hours}:${padded(minutes)}` : minutes}:${padded(whole % 60)}${fraction}`;
}

function describe([start, end, name]) {
  if (start === end) return `${name} at ${clock(start, 3)}`;
  return `${name}: ${clock(start, 3)} to ${clock(end, 3)} (${(end - start).toFixed(3)} s)`;
}

const pen = document.createElement("canvas").getContext("2d");
pen.font = "11px system-ui, sans-serif";

class Timeline {
  start = 0;
  head = null; // where the sound is, once the user has been here
  picked = null;

  constructor(section) {
    this.section = section;
    this.duration = this.span = Number(section.dataset.duration);
    this.hasAudio = section.dataset.audio !== "";
  }

  part(selector) {
    return this.section.querySelector(selector);
  }

  timeAt(clientX) {
    const { left, width } = this.part(".axis").getBoundingClientRect();
    return this.start + clamp((clientX - left) / width, 0, 1) * this.span;
  }

  shows(time) {
    return time !== null && this.start <= time && time <= this.start + this.span;
  }

  place(time) {
    return `${(100 * (time - this.start)) / this.span}%`;
  }

  moveTo(start) {
    this.start = clamp(start, 0, this.duration - this.span);
    this.draw();
  }

  // The anchor stays where it is on the screen.
  zoomTo(span, anchor = this.shows(this.head) ? this.head : this.start + this.span / 2) {
    const share = (anchor - this.start) / this.span;
    this.span = Math.min(this.duration, Math.max(NARROWEST, span));
    this.moveTo(anchor - share * this.span);
  }

  zoomIn() {
    this.zoomTo(STEPS.findLast((step) => step < this.span / 1.5) ?? 0);
  }

  zoomOut() {
    this.zoomTo(STEPS.find((step) => step > this.span * 1.5) ?? Infinity);
  }

  // The view turns a page with the head, unless the user has scrolled away from a head that plays on.
  moveHead(time, { jumped }) {
    const follows = jumped || this.shows(this.head);
    this.head = Math.min(time, this.duration);
    if (follows && !this.shows(this.head)) this.moveTo(this.head - this.span / 10);
    this.drawHead();
  }

  drawHead() {
    const cursor = this.part(".cursor");
    cursor.hidden = !this.shows(this.head);
    cursor.style.left = this.place(this.head);
  }

  draw(width = this.part(".axis").clientWidth) {
    for (const row of this.section.querySelectorAll("[data-bars]")) this.drawBars(row, width);
    this.drawAxis(width);
    this.drawHead();
    const hidden = this.duration - this.span;
    const pan = Object.assign(this.part(".pan"), { max: hidden, value: this.start, disabled: !hidden });
    pan.style.setProperty("--thumb", `${Math.max(28, (width * this.span) / this.duration)}px`);
    const length = this.span < 60 ? `${+this.span.toFixed(1)} s` : clock(this.span);
    this.part(".span").value = hidden ? `${length} of ${clock(this.duration)}` : length;
  }

  drawBars(row, width) {
    row.bars ??= JSON.parse(row.dataset.bars);
    const [from, to] = [this.start, this.start + this.span];
    const pixel = (time) => ((clamp(time, from, to) - from) * width) / this.span;
    const bars = row.bars.filter(([start, end]) => start <= to && end >= from);
    const boxes = document.createDocumentFragment();
    let [painted, taken] = [-1, 0]; // where the last bar ends, and where it or its name does
    bars.forEach((bar, index) => {
      const [left, right] = [pixel(bar[0]), pixel(bar[1])];
      if (right - left < 1 && Math.abs(right - painted) < 1) return;
      const box = Object.assign(document.createElement("i"), { bar, title: describe(bar) });
      box.style.left = `${(100 * left) / width}%`; // in shares, which hold on paper too
      box.style.width = `${(100 * (right - left)) / width}%`;
      box.style.background = bar[3];
      box.classList.toggle("picked", bar === this.picked);
      box.classList.toggle("wide", right - left > 6);
      const room = { before: left - taken, inside: right - left, after: pixel(bars[index + 1]?.[0] ?? to) - right };
      painted = right;
      taken = right + (row.className === "turns" ? this.name(box, room) : 0);
      boxes.append(box);
    });
    row.replaceChildren(boxes);
  }

  // Write a bar's name where there is room, and give the pixels that it takes after the bar.
  name(box, { before, inside, after }) {
    if (this.span > CLOSE && inside < 8) return 0;
    const name = box.bar[2];
    const needed = pen.measureText(name).width + 5;
    if (this.span > CLOSE && inside < needed) return 0;
    box.textContent = name;
    if (inside >= needed) return 0;
    if (Math.max(before, after) < needed) {
      box.classList.toggle("numbered", /\d$/.test(name));
      return 0;
    }
    box.classList.add("beside");
    box.style.textIndent = `${after >= needed ? inside + 3 : 2 - needed}px`;
    return after >= needed ? needed : 0;
  }

  drawAxis(width) {
    const perPixel = this.span / width;
    const step = STEPS.find((step) => step >= 75 * perPixel) ?? 3600 * Math.ceil(perPixel / 48);
    const ticks = [];
    for (let n = Math.ceil(this.start / step); n * step < this.start + this.span - 55 * perPixel; n++) {
      const tick = document.createElement("span");
      tick.style.left = this.place(n * step);
      tick.textContent = clock(n * step, step < 0.1 ? 2 : step < 1 ? 1 : 0);
      ticks.push(tick);
    }
    this.part(".axis").replaceChildren(...ticks);
  }
}
