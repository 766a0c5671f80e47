// Plays a web game as a player does, by what the page shows, and gives the transcript.
window.drive = async (answers) => {
  const game = document.querySelector("#game");
  const shown = (selector) => document.querySelector(selector).textContent.replaceAll("\n", "\\n");
  const lines = [];
  const say = (name, text) => text && lines.push(`${name}\t${text}`);
  document.addEventListener("irloom-cue", ({ detail: step }) => {
    const image = window.irloomStory.images[step.image];
    if ("image" in step) lines.push(`* ${step.do}${image ? ` ${image.name}` : ""}`);
    if (step.file) lines.push(`* play ${step.do} ${step.file}`);
    if (step.do === "report") say("", step.text);
  });
  document.querySelector("#title .start").click();
  for (;;) {
    const { state } = game.dataset;
    if (state !== "busy" && state !== "title" && state !== "end") say(shown("#name"), shown("#text"));
    if (state === "title" || state === "end" || state === "fault") return [...lines, "* end", ""].join("\n");
    const choices = [...document.querySelectorAll(".choice")];
    lines.push(...choices.map((choice, index) => `? ${index} ${choice.textContent}`));
    if (state === "menu" || state === "ask") {
      if (answers.length === 0) return [...lines, "* waiting", ""].join("\n");
      const answer = answers.shift();
      lines.push(`> ${answer}`);
      if (state === "ask") document.querySelector("#prompt input").value = answer;
      (choices[answer] ?? document.querySelector("#prompt .ok")).click();
    } else {
      game.click();
    }
    // This lets the game go on after a transition that the click has ended.
    await Promise.resolve();
  }
};
