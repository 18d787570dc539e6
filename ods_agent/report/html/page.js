// Without this script each opener is a link to its panel, which the style sheet shows as the target.
const openers = [...document.querySelectorAll("a.opens")];
const citations = openers.filter((opener) => opener.matches("article .cite, article .more"));
const openAll = document.getElementById("open-all");
const panelOf = (opener) => document.getElementById(opener.hash.slice(1));
const isOpen = (opener) => opener.getAttribute("aria-expanded") === "true";

function show(wanted) {
  const chosen = new Set(wanted);
  for (const opener of openers) {
    opener.setAttribute("aria-expanded", chosen.has(opener));
    panelOf(opener).classList.toggle("open", chosen.has(opener));
  }
  openAll?.setAttribute("aria-pressed", citations.every(isOpen));
  const tops = wanted.flatMap((opener) =>
    [...panelOf(opener).querySelectorAll("blockquote")].map((quote) => {
      const words = quote.querySelector("mark, .nearest") ?? quote;
      return [quote, quote.scrollTop + words.getBoundingClientRect().top - quote.getBoundingClientRect().top];
    }),
  );
  for (const [quote, top] of tops) quote.scrollTop = top - 100;
}

function open(opener) {
  show([opener]);
  panelOf(opener).focus({ preventScroll: true });
  panelOf(opener).scrollIntoView({ block: "nearest" });
}

function close(opener) {
  show(openers.filter((other) => other !== opener && isOpen(other)));
  opener.focus();
}

// The address may name a panel, or a claim, whose passage then opens.
function followAddress() {
  const target = document.getElementById(location.hash.slice(1));
  const claim = target?.closest(".claim");
  const opener = claim ? claim.querySelector(".opens") : openers.find((one) => panelOf(one) === target);
  if (opener) open(opener);
  claim?.scrollIntoView({ block: claim.closest("tr") ? "start" : "nearest" });
}

function asButton(link, act) {
  link.setAttribute("role", "button");
  link.addEventListener("click", (event) => {
    event.preventDefault();
    act();
  });
  link.addEventListener("keydown", (event) => {
    if (event.key === " ") {
      event.preventDefault();
      act();
    }
  });
}

for (const opener of openers) {
  opener.setAttribute("aria-controls", panelOf(opener).id);
  asButton(opener, () => (isOpen(opener) ? close(opener) : open(opener)));
  asButton(panelOf(opener).querySelector(".close"), () => close(opener));
}
for (const link of document.querySelectorAll(".claims li a")) {
  link.addEventListener("click", () => link.hash === location.hash && setTimeout(followAddress));
}
addEventListener("hashchange", followAddress);
addEventListener("keydown", (event) => {
  if (event.key === "Escape") {
    openers.find((opener) => panelOf(opener).contains(document.activeElement))?.focus();
    show([]);
  }
});
if (openAll) {
  openAll.hidden = false;
  openAll.addEventListener("click", () => {
    show(citations.every(isOpen) ? [] : citations);
    openAll.scrollIntoView({ block: "nearest" });
  });
}

// A phone shows no scroll bar, so what is wider than the screen says so.
const widths = new ResizeObserver((entries) => {
  const cut = entries.map(({ target }) => [target, target.scrollWidth > target.clientWidth + 1]);
  requestAnimationFrame(() => {
    for (const [box, isCut] of cut) box.dataset.cut = isCut ? document.body.dataset.scroll : "";
  });
});
document.querySelectorAll("pre, .table, blockquote").forEach((box) => widths.observe(box));

document.documentElement.classList.add("scripted");
show([]);
followAddress();
