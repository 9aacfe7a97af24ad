// Keys, dropped folders and upload progress. Every page works without this file.
"use strict";

const all = (selector, within = document) => [...within.querySelectorAll(selector)];

// An element with data-key is focused or clicked by that key; j and k otherwise walk the rows.
document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("input:not([type=radio], [type=checkbox]), select, textarea")) {
    if (event.key === "Escape") event.target.blur();
    return;
  }
  const target = all("[data-key]").find((each) => each.dataset.key === event.key);
  const step = { j: 1, k: -1 }[event.key];
  if (!target && !step) return;
  event.preventDefault();
  if (target) press(target);
  else walk(step);
});

function press(target) {
  target.closest("details")?.setAttribute("open", "");
  target.focus();
  target.click();
  if (target.dataset.then) target.form.elements[target.dataset.then].focus();
}

function walk(step) {
  const rows = all("[data-row]");
  const at = rows.findIndex((row) => row.closest("tr").contains(document.activeElement));
  rows[Math.max(at + step, 0)]?.focus();
}

// A picked figure and a typed one never stand together.
for (const form of all("form.settle")) {
  const typed = form.elements.quantity;
  const candidates = all("[name=candidate]", form);
  typed.addEventListener("input", () => candidates.forEach((each) => (each.checked = false)));
  candidates.forEach((each) => each.addEventListener("change", () => (typed.value = "")));
}

for (const box of all("[data-all]")) {
  box.addEventListener("change", () => all("[name=finding]", box.form).forEach((each) => (each.checked = box.checked)));
}

// A long page opens at its marked line.
window.addEventListener("load", () => {
  for (const scan of all(".scan")) {
    const marked = scan.querySelector(".governs") ?? scan.querySelector(".held");
    if (marked) scan.scrollTop = marked.y.baseVal.value * scan.scrollHeight - scan.clientHeight / 2;
  }
});

// While periods are still being read, their rows are fetched again.
async function refresh() {
  const waiting = document.querySelector("[data-waiting]");
  if (!waiting) return;
  const page = new DOMParser().parseFromString(await (await fetch(location.href)).text(), "text/html");
  const focused = all("[data-row]").indexOf(document.activeElement);
  waiting.replaceWith(page.querySelector("table"));
  all("[data-row]")[focused]?.focus();
  setTimeout(refresh, 1000);
}
setTimeout(refresh, 500);

async function filesIn(entry) {
  if (entry.isFile) return [[entry.fullPath.slice(1), await new Promise((done, fail) => entry.file(done, fail))]];
  const reader = entry.createReader();
  const found = [];
  for (let some; (some = await new Promise((done, fail) => reader.readEntries(done, fail))).length; ) {
    for (const each of some) found.push(...(await filesIn(each)));
  }
  return found;
}

const drop = document.querySelector("form.drop");
if (drop) {
  const [progress, status] = all("progress, [role=status]", drop);
  let dropped = [];

  const send = (files) => {
    const id = drop.elements.statement_id;
    if (id && !id.value.trim() && files.some(([name]) => /^statement\.[^/]*$/i.test(name))) {
      status.textContent = `${files.length} files are ready. Give their statement id, and press Enter.`;
      return id.focus();
    }
    const bytes = files.reduce((sum, [, file]) => sum + file.size, 0);
    if (bytes > drop.dataset.mostBytes || files.length > drop.dataset.mostFiles) {
      status.textContent = drop.dataset.tooLarge;
      return;
    }
    const body = new FormData(drop);
    body.delete("files");
    for (const [name, file] of files) body.append("files", file, name);
    const request = new XMLHttpRequest();
    const stop = (text) => ([progress.hidden, status.textContent] = [true, text]);
    request.upload.onprogress = (sent) => Object.assign(progress, { max: sent.total, value: sent.loaded });
    request.onerror = () => stop("The files could not be sent. They may be too large, or the board may have stopped.");
    request.onload = () => {
      if (request.status === 200) return location.assign(request.responseURL);
      const page = new DOMParser().parseFromString(request.responseText, "text/html");
      stop((page.querySelector("[role=alert]") ?? page.body).textContent);
    };
    [progress.hidden, status.textContent] = [false, `Sending ${files.length} files…`];
    drop.scrollIntoView({ block: "nearest" });
    request.open("POST", drop.action);
    request.send(body);
  };

  drop.addEventListener("submit", (event) => {
    event.preventDefault();
    const chosen = all("[type=file]", drop).flatMap((input) => [...input.files]);
    send(chosen.length ? chosen.map((file) => [file.webkitRelativePath || file.name, file]) : dropped);
  });
  document.addEventListener("dragover", (event) => {
    event.preventDefault();
    drop.classList.add("over");
  });
  document.addEventListener("dragleave", () => drop.classList.remove("over"));
  document.addEventListener("drop", async (event) => {
    event.preventDefault();
    drop.classList.remove("over");
    const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
    const found = items.map((item) => [item.webkitGetAsEntry(), item.getAsFile()]);
    try {
      dropped = (await Promise.all(found.map(([entry, file]) => (entry ? filesIn(entry) : [[file.name, file]])))).flat();
    } catch (error) {
      status.textContent = `The files could not be opened: ${error.message}`;
      return;
    }
    if (dropped.length) send(dropped);
  });
}
