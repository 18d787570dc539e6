// Without this script a citation is a link to its passage, which the style sheet shows as the target.
const citations = [...document.querySelectorAll("a.cite, a.sign")];
const openAll = document.getElementById("open-all");
const passageOf = (citation) => document.getElementById(citation.hash.slice(1));
const isOpen = (citation) => citation.getAttribute("aria-expanded") === "true";

function show(wanted) {
  for (const citation of citations) {
    citation.setAttribute("aria-expanded", wanted.includes(citation));
    passageOf(citation).classList.toggle("open", wanted.includes(citation));
  }
  openAll?.setAttribute("aria-pressed", wanted.length === citations.length);
}

for (const citation of citations) {
  const passage = passageOf(citation);
  citation.setAttribute("role", "button");
  citation.setAttribute("aria-controls", passage.id);
  citation.addEventListener("click", (event) => {
    event.preventDefault();
    show(isOpen(citation) ? citations.filter((other) => other !== citation && isOpen(other)) : [citation]);
    if (isOpen(citation)) {
      passage.focus({ preventScroll: true });
      passage.scrollIntoView({ block: "nearest" });
      const mark = passage.querySelector("mark");
      if (mark) mark.parentElement.scrollTop = mark.offsetTop - 60;
    }
  });
  const close = passage.querySelector(".close");
  close.hidden = false;
  close.addEventListener("click", () => {
    show(citations.filter((other) => other !== citation && isOpen(other)));
    citation.focus();
  });
  citation.addEventListener("keydown", (event) => {
    if (event.key === " ") {
      event.preventDefault();
      citation.click();
    }
  });
}

addEventListener("keydown", (event) => {
  if (event.key === "Escape") {
    citations.find((citation) => passageOf(citation).contains(document.activeElement))?.focus();
    show([]);
  }
});
addEventListener("beforeprint", () => document.querySelectorAll("details").forEach((part) => (part.open = true)));

if (openAll) {
  openAll.hidden = false;
  openAll.addEventListener("click", () => show(citations.every(isOpen) ? [] : citations));
}
show([]);
