// Only the proposal is fetched again, so that what the reviewer has typed stays.
"use strict";

async function awaitProposal() {
  const shown = document.querySelector("#proposal[data-asking]");
  if (!shown) return;
  const page = new DOMParser().parseFromString(await (await fetch(shown.dataset.asking)).text(), "text/html");
  const answered = page.querySelector("#proposal:not([data-asking])");
  if (answered) {
    shown.removeAttribute("data-asking");
    shown.replaceChildren(...answered.childNodes);
  } else if (page.querySelector("#proposal")) setTimeout(awaitProposal, 700);
}
awaitProposal();

// A key that is kept down must not go on to accept the next hold's proposal unseen.
window.addEventListener("keydown", (event) => event.repeat && event.key === "a" && event.stopPropagation(), true);
