// Clicking a label or a note of any figure plays its chord and lists the readings of it.
// A page that shows the readings itself cancels the event "chord", and may send the event "play-chord".
(() => {
  "use strict";
  let audio;

  function play(midi) {
    const pitches = midi.split(" ").filter(Boolean).map(Number);
    audio ??= new AudioContext();
    audio.resume();
    const now = audio.currentTime;
    for (const pitch of new Set(pitches)) {
      const tone = new OscillatorNode(audio, { type: "triangle", frequency: 440 * 2 ** ((pitch - 69) / 12) });
      const volume = new GainNode(audio, { gain: 0 });
      volume.gain.linearRampToValueAtTime(0.6 / Math.max(4, pitches.length), now + 0.02);
      volume.gain.exponentialRampToValueAtTime(0.001, now + 1.8);
      tone.connect(volume).connect(audio.destination);
      tone.start(now);
      tone.stop(now + 1.8);
    }
  }

  function line(className, ...texts) {
    const paragraph = Object.assign(document.createElement("p"), { className });
    for (const textContent of texts) {
      paragraph.append(Object.assign(document.createElement("span"), { textContent }));
    }
    return paragraph;
  }

  function close() {
    document.getElementById("readings")?.remove();
    for (const label of document.querySelectorAll(".harm.chosen")) label.classList.remove("chosen");
  }

  function open(clicked) {
    const tick = Number(clicked.dataset.start);
    const labels = [...clicked.closest(".figure").querySelectorAll(".harm")]
      .filter((label) => label.dataset.start <= tick && tick < label.dataset.end)
      .sort((one, other) => one.dataset.row - other.dataset.row);
    if (!labels.length) return;
    const box = Object.assign(document.createElement("div"), { id: "readings", role: "status" });
    for (const label of labels) {
      label.classList.add("chosen");
      box.append(line("note", label.dataset.source, label.dataset.place));
      JSON.parse(label.dataset.readings).forEach(([text, chance], place) => {
        box.append(line(place ? "" : "best", text, chance === null ? "" : `${Math.round(100 * chance)}%`));
      });
    }
    document.body.append(box);
    const near = clicked.getBoundingClientRect();
    const below = Math.max(near.bottom, ...labels.map((label) => label.getBoundingClientRect().bottom));
    const room = document.documentElement.clientWidth - box.offsetWidth - 8;
    box.style.left = `${scrollX + Math.max(8, Math.min(near.left - 24, room))}px`;
    const lowest = innerHeight - box.offsetHeight - 8;
    const top = below + 8 <= lowest ? below + 8 : Math.min(near.top - box.offsetHeight - 8, lowest);
    box.style.top = `${scrollY + Math.max(8, top)}px`;
  }

  // A half note is hollow, so a click in its middle does not reach it.
  function noteAround({ target, clientX: x, clientY: y }) {
    const heads = [...(target.closest(".figure svg")?.querySelectorAll(".notehead") ?? [])];
    return heads.find((head) => {
      const { left, right, top, bottom } = head.getBoundingClientRect();
      return left - 2 <= x && x <= right + 2 && top - 2 <= y && y <= bottom + 2;
    })?.closest("[data-midi]");
  }

  function choose(event) {
    if (event.target.closest("#readings")) return;
    close();
    const clicked = event.target.closest(".figure [data-midi]") ?? noteAround(event);
    if (!clicked) return;
    if (clicked.dispatchEvent(new Event("chord", { bubbles: true, cancelable: true }))) open(clicked);
    play(clicked.dataset.midi);
  }

  document.addEventListener("click", choose);
  document.addEventListener("play-chord", (event) => play(event.target.dataset.midi));
  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape") close();
    if (event.key === "Enter" && event.target.matches(".harm")) choose(event);
  });
})();
