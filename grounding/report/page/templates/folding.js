"use strict";
// Paper cannot be unfolded, so what is folded opens for printing and closes again afterwards.
addEventListener("beforeprint", () => {
  const closed = [...document.querySelectorAll("details:not([open], .on-screen)")];
  for (const details of closed) details.open = true;
  const close = () => closed.forEach((details) => { details.open = false; });
  addEventListener("afterprint", close, { once: true });
});
// A link to something that is folded away unfolds it.
function reveal() {
  const target = document.getElementById(location.hash.slice(1));
  for (let part = target; part; part = part.parentElement) if (part.tagName === "DETAILS") part.open = true;
  return target;
}
addEventListener("hashchange", () => reveal()?.scrollIntoView());
// Following the same link twice changes no hash.
addEventListener("click", ({ target }) => { if (target.closest("a")?.hash === location.hash) reveal(); });
if (location.search) document.getElementById("answers")?.setAttribute("open", "");
reveal()?.scrollIntoView();
