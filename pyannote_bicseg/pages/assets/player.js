// An address in which the browser can seek. It cannot in a file from a server that sends no
// ranges, such as Python's, so that file is read whole.
async function seekable(address) {
  if (location.protocol === "file:" && !address.startsWith("data:")) return address;
  const response = await fetch(address, { headers: { Range: "bytes=0-0" } });
  if (!response.ok) throw new Error(response.statusText);
  return response.status === 206 ? address : URL.createObjectURL(await response.blob());
}

// One sound at a time, for whichever timeline the user last touched.
class Player {
  audio = document.querySelector("audio");
  bar = document.querySelector(".player");
  timeline = null;
  playing = false;
  ready = false;
  failed = false;
  seekWaits = false;
  onMove = () => {};

  constructor() {
    const on = (event, act) => this.audio.addEventListener(event, () => (act(), this.show()));
    on("loadedmetadata", () => {
      this.ready = true;
      this.audio.currentTime = this.time;
      if (this.playing) this.play();
    });
    on("seeked", () => this.seekWaits && this.seek(this.time));
    on("error", () => this.fail());
    // A headset's buttons reach the element, and not us.
    for (const event of ["play", "pause"]) on(event, () => this.ready && (this.playing = !this.audio.paused));
    on("playing", () => this.follow());
  }

  get time() {
    return this.timeline.head ?? 0;
  }

  get isAtEnd() {
    return this.ready && this.time >= this.audio.duration;
  }

  async select(timeline) {
    if (timeline === this.timeline) return;
    if (this.timeline) {
      this.pause();
      this.timeline.picked = null;
      this.timeline.draw();
    }
    Object.assign(this, { timeline, ready: false, failed: false, seekWaits: false });
    URL.revokeObjectURL(this.audio.src);
    this.audio.removeAttribute("src");
    this.audio.load();
    this.show();
    const turn = (this.turn = {});
    if (!timeline.hasAudio) return;
    const address = await seekable(timeline.section.dataset.audio).catch(() => null);
    if (turn !== this.turn) URL.revokeObjectURL(address);
    else if (address) this.audio.src = address;
    else this.fail();
  }

  fail() {
    Object.assign(this, { failed: true, ready: false, playing: false });
    this.show();
  }

  seek(seconds) {
    this.move(clamp(seconds, 0, this.timeline.duration), true);
    // Chromium can hang if a seek cuts into another, so it waits for that one's end.
    this.seekWaits = this.ready && this.audio.seeking;
    if (this.ready && !this.seekWaits) this.audio.currentTime = this.time;
  }

  play() {
    if (!this.timeline.hasAudio || this.failed) return;
    this.playing = !this.isAtEnd; // there the browser would start over
    if (!this.playing) this.audio.pause();
    else if (this.ready) this.audio.play().catch(() => {}); // the error event tells of a failure
    this.move(this.time, true);
  }

  pause() {
    this.playing = false;
    this.audio.pause();
    this.follow(); // the head stops where the sound did
    this.show();
  }

  toggle() {
    if (this.playing) return this.pause();
    if (this.isAtEnd || this.audio.ended) this.seek(0);
    else if (this.timeline.head === null) this.seek(this.timeline.start);
    this.play();
  }

  follow() {
    cancelAnimationFrame(this.frame);
    if (!this.ready) return;
    if (!this.audio.seeking && !this.seekWaits) this.move(this.audio.currentTime, false);
    if (this.playing) this.frame = requestAnimationFrame(() => this.follow());
  }

  move(time, jumped) {
    this.timeline.moveHead(time, { jumped });
    this.onMove(time, { jumped });
    this.show();
  }

  status() {
    const { hasAudio, duration, section } = this.timeline;
    if (!hasAudio) return `${section.dataset.name} has no audio.`;
    if (this.failed) return "The audio has moved, or this browser cannot play it. Write the page with --embed-audio.";
    if (this.playing && !this.ready) return "Loading the audio…";
    return `${clock(this.time, 1)} / ${clock(duration)} · ${section.dataset.name}`;
  }

  show() {
    const say = (element, text) => element && element.textContent !== text && (element.textContent = text);
    const { hasAudio, picked } = this.timeline;
    const button = this.bar.querySelector(".play");
    button.disabled = !hasAudio || this.failed;
    say(button, this.playing ? "Pause" : "Play");
    if (hasAudio) say(this.timeline.part(".play"), button.textContent);
    say(this.bar.querySelector(".clock"), this.status());
    say(this.bar.querySelector(".chosen"), picked ? describe(picked) : "");
  }
}
