// The address names the view, as in #marking/vc.product/s001, so links and the back button work.

const views = {
  overview: new Overview(),
  students: new StudentTable(),
  student: new StudentDetails(),
  marking: new MarkingDesk(),
};
let active;

function navigate(event) {
  const [name, ...rest] = location.hash.slice(1).split("/").map(decoded);
  const known = Object.hasOwn(views, name) ? name : "overview";
  const previous = active;
  if (previous) {
    previous.left = { address: event.oldURL, scrollY, focus: document.activeElement };
  }
  active = views[known];
  for (const each of Object.values(views)) each.view.hidden = each !== active;
  for (const tab of document.querySelectorAll("nav a")) {
    tab.ariaCurrent = tab.hash.startsWith(`#${known}`) ? "page" : null;
  }
  if (active.left?.address === location.href) {
    active.left.focus.focus({ preventScroll: true });
    scrollTo(0, active.left.scrollY);
  } else {
    if (previous && previous !== active) active.view.focus({ preventScroll: true });
    scrollTo(0, 0);
    return active.open(...rest);
  }
}

/** The toolbar wraps at some widths, and what is scrolled to must clear it. */
function measureTools() {
  const height = active?.view.querySelector(".tools")?.offsetHeight ?? 0;
  document.documentElement.style.setProperty("--tools", `${height}px`);
}

/**
 * What a reload must not lose: each view's sort and filters, and the reader's place. It is kept in
 * the history as it changes, since a local file's sessionStorage may be gone after a reload.
 */
function remember() {
  const states = Object.entries(views).map(([name, view]) => [name, view.state]);
  history.replaceState({ states, scrollY, place: active.place }, "");
}

async function resume() {
  const left = history.state;
  for (const [name, state] of left?.states ?? []) if (state) views[name].state = state;
  await navigate();
  if (!left) return;
  if (active === views.students) active.place = left.place;
  scrollTo(0, left.scrollY);
  if (active === views.marking) active.place = left.place;
}

/** Browsers limit how often the history may change, so a held key or a scroll counts at its end. */
function rememberChanges() {
  let timer;
  for (const name of ["keyup", "click", "change"]) addEventListener(name, remember);
  for (const name of ["scroll", "input"]) {
    addEventListener(name, () => {
      clearTimeout(timer);
      timer = setTimeout(remember, 150);
    });
  }
  remember();
}

function decoded(part) {
  try {
    return decodeURIComponent(part);
  } catch {
    return part; // Typed by hand, with a bare %.
  }
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("[type=search], [type=number]")) {
    if (event.key === "Enter") active.view.querySelector("tbody a, article")?.focus();
    return;
  }
  const action = event.key === "/" ? () => active.search?.select() : active.keys?.[event.key];
  if (!action) return;
  event.preventDefault();
  action();
}

history.scrollRestoration = "manual";
addEventListener("hashchange", async (event) => {
  await navigate(event);
  remember();
});
addEventListener("keydown", onKey);
addEventListener("toggle", (event) => fitFormulas(event.target), true);
const toolbars = new ResizeObserver(measureTools);
for (const each of document.querySelectorAll(".tools")) toolbars.observe(each);
resume().then(rememberChanges);
