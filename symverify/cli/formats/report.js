const all = (selector) => [...document.querySelectorAll(selector)];
const byId = (id) => document.getElementById(id);
const steps = JSON.parse(byId("steps").textContent);
const partsOf = (number) => all(`[data-step="${number}"]`);

function filter() {
  const wanted = all("[aria-pressed=true]").map((button) => button.dataset.filter);
  document.body.classList.toggle("filtered", wanted.length > 0);
  for (const element of all(".step, .finding")) {
    const status = element.dataset.status ?? steps[element.dataset.step][2];
    element.classList.toggle("muted", wanted.length > 0 && !wanted.includes(status));
  }
}

// A step of the report is given by its number, and one outside it by its place.
function reference(ground) {
  const [file, line, status] = steps[ground] ?? ground;
  const link = document.createElement(ground in steps ? "a" : "span");
  link.textContent = `${file.split("/").pop()}:${line}`;
  if (ground in steps) Object.assign(link, { href: `#step-${ground}`, className: `tag ${status}` });
  return link;
}

function choose(number) {
  all(".chosen").forEach((part) => part.classList.remove("chosen"));
  byId("reasons").hidden = !(byId("invitation").hidden = number in steps);
  if (!(number in steps)) return;
  partsOf(number).forEach((part) => part.classList.add("chosen"));
  const [file, line, status, message, written, details, grounds] = steps[number];
  const texts = { status, place: `${file}:${line}`, written, message, details: details.join("\n") };
  for (const id in texts) byId(id).textContent = texts[id];
  byId("status").className = `tag ${status}`;
  const links = grounds.flatMap((ground) => [" ", reference(ground)]);
  byId("grounds").replaceChildren(...(links.length ? ["It rests on", ...links] : []));
}

function follow() {
  const number = location.hash.match(/^#step-(\d+)$/)?.[1];
  if (!(number in steps)) return;
  const [part] = partsOf(number);
  if (part.classList.contains("muted")) {
    all("[data-filter]").forEach((button) => button.setAttribute("aria-pressed", false));
    filter();
  }
  choose(number);
  // Passages are laid out as they come into view, which moves the step.
  const centre = (times) => {
    part.scrollIntoView({ block: "center" });
    if (times) requestAnimationFrame(() => centre(times - 1));
  };
  centre(4);
}

addEventListener("click", ({ target }) => {
  const step = target.closest("[data-step]")?.dataset.step;
  if (step) {
    history.replaceState(null, "", `#step-${step}`);
    choose(step);
  } else if (target.dataset.filter) {
    target.setAttribute("aria-pressed", target.getAttribute("aria-pressed") !== "true");
    filter();
  } else if (target.id === "close") choose(null);
  else if (target.hash === location.hash) follow();
});
addEventListener("keydown", ({ key, target }) => {
  if (key === "Escape") choose(null);
  if (key === "Enter" && target.dataset.step) choose(target.dataset.step);
});
addEventListener("hashchange", follow);
follow();
