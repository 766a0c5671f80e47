// Music, sound effects and voice.

const FADE_TICK = 50;

/** One sound at a time, at a volume that the player sets. */
export class Channel {
  /** @type {HTMLAudioElement | undefined} */
  #audio;
  /** The address of what was last started. @type {string | null} */
  playing = null;
  #volume = 1;

  /** @param {boolean} loops */
  constructor(loops) {
    this.loops = loops;
  }

  get isBusy() {
    return this.#audio !== undefined && !this.#audio.paused && !this.#audio.ended;
  }

  /** @param {number} volume */
  setVolume(volume) {
    this.#volume = volume;
    if (this.#audio) this.#audio.volume = volume;
  }

  /** Music that plays already goes on. @param {string | null} source @param {number} [seconds] to fade over */
  play(source, seconds = 0) {
    if (this.loops && source === this.playing && this.isBusy) return;
    const old = this.#audio;
    const audio = source ? Object.assign(new Audio(source), { loop: this.loops }) : undefined;
    this.#audio = audio;
    this.playing = source;
    const start = performance.now();
    const loudest = old?.volume ?? 0;
    const fade = () => {
      const done = seconds > 0 ? Math.min(1, (performance.now() - start) / (seconds * 1000)) : 1;
      if (old) old.volume = loudest * (1 - done);
      if (audio && audio === this.#audio) audio.volume = this.#volume * done;
      if (done < 1) setTimeout(fade, FADE_TICK);
      else old?.pause();
    };
    fade();
    // A browser may refuse sound before the first click, or lack the format. The story goes on without.
    audio?.play().catch(() => {});
  }
}
