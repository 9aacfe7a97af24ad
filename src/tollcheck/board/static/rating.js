// 0, 1 or 2 answers the question in focus and moves on. The page works without this file.
"use strict";

const questions = [...document.querySelectorAll(".rating fieldset")];

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.name === "reviewer") return;
  const question = event.target.closest("fieldset") ?? questions.find((each) => !each.querySelector(":checked"));
  const answer = [...(question?.elements ?? [])].find((each) => each.value === event.key);
  if (!answer) return;
  event.preventDefault();
  answer.checked = true;
  const next = questions[questions.indexOf(question) + 1]?.elements[0] ?? answer.form.querySelector("button");
  next.focus();
  next.scrollIntoView({ block: "center" });
});
