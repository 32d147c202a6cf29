// Marking one queue: moving between answers, saving, undoing, and the keys for it all.

import { fitFormulas } from "../shared.js";
import { Decision } from "./decision.js";
import { prepareViewer, steerViewer } from "./files.js";
import { ask, isTyping, save, showFailure } from "./server.js";

const MILLISECONDS_BETWEEN_HOLDS = 10_000;

const screen = document.querySelector("#screen");
const place = { tab: crypto.getRandomValues(new Uint32Array(2)).join(), queue: screen.dataset.queue };
// The marks saved here, for undo; and by answer, what was entered and not saved.
// The address is in the name, as the next assignment may be served on the same port.
const savedName = location.pathname + place.queue;
const saved = JSON.parse(sessionStorage.getItem(savedName) ?? "[]");
const drafts = new Map();
const endWatcher = new IntersectionObserver((changes) => {
  const { target, isIntersecting } = changes.at(-1);
  target.parentElement.classList.toggle("goes-on", !isIntersecting);
});
let at = location.hash.slice(1);
let decision = null;
let isBusy = false;

const COMMANDS = {
  Enter: () => (decision ? alone(saveAndGoOn) : document.querySelector("#onward")?.click()),
  ArrowRight: () => alone(() => leave("next")),
  ArrowLeft: () => alone(() => leave(decision || !at ? "previous" : "stay")),
  j: () => COMMANDS.ArrowRight(),
  k: () => COMMANDS.ArrowLeft(),
  u: () => alone(undo),
  x: () => decision?.members.length && alone(splitGroup),
  o: () => decision && alone(showOthers),
  a: () => decision?.giveAll(),
  0: () => decision?.giveNothing(),
  m: () => (decision?.mark.focus(), decision?.mark.select()),
  c: () => decision?.comment.focus(),
  e: () => document.querySelector("#rubric") && alone(openRubric),
  n: () => screen.classList.toggle("names"),
  s: () => (screen.classList.toggle("as-typed"), fitFormulas(screen)),
  h: () => location.assign("./"),
  "?": () => document.querySelector("#keys").showModal(),
};

/** Keys do nothing meanwhile, since they would act on an answer that nobody has seen. */
async function alone(action) {
  if (isBusy) return;
  screen.ariaBusy = isBusy = true;
  try {
    await action();
  } catch (error) {
    showFailure(error.message);
  }
  screen.ariaBusy = isBusy = false;
  sessionStorage.setItem(savedName, JSON.stringify(saved.slice(-100)));
  document.querySelector("[data-key=u]").disabled = !saved.length;
}

async function show(move, takenOut = []) {
  screen.innerHTML = await (await ask("show", { ...place, at, move, taken_out: takenOut })).text();
  showFailure();
  const form = screen.querySelector(".decision");
  decision = form && new Decision(form);
  at = form?.dataset.at ?? at;
  if (decision && drafts.has(at)) decision.draft = drafts.get(at);
  history.replaceState(null, "", `#${form ? at : ""}`);
  document.querySelector("#progress").replaceChildren(screen.querySelector("#new-progress").content);
  fitFormulas(screen);
  focusAnswer();
  endWatcher.disconnect();
  if (form) endWatcher.observe(screen.querySelector(".work-end"));
  if (form?.dataset.upcoming) prepareViewer(form.dataset.upcoming, form.dataset.question);
}

async function leave(move, takenOut) {
  const isUnsaved = decision?.isChanged;
  if (isUnsaved) drafts.set(at, decision.draft);
  else drafts.delete(at);
  await show(move, takenOut);
  say(isUnsaved && move !== "stay" ? "The last answer was left unsaved." : "");
}

async function saveAndGoOn() {
  const sent = decision.toJSON();
  if (!decision.isWaiting && !decision.isChanged) return leave("waiting");
  if (!sent.targets.length) return decision.hint("Everyone is taken out. Press x to mark them one by one.");
  if (!decision.hasMark) return decision.hint("There is no mark yet. If it should be 0, press 0.");
  const { entries, points } = await save(decision.form, sent);
  const { draft, takenOut } = decision;
  const marked = decision.members.find((member) => member.checked)?.value ?? at;
  saved.push({ entries, at: marked, draft });
  drafts.delete(at);
  say(`Saved ${points || "the comment"}${entries.length > 1 ? ` for ${entries.length} students` : ""}.`);
  await show("waiting", takenOut);
}

async function undo() {
  if (!saved.length) return;
  const last = saved.at(-1);
  await ask("undo", last.entries).catch((error) => {
    if (error.isRefusal) saved.pop();
    throw new Error(`Not undone. ${error.message}`);
  });
  saved.pop();
  at = last.at;
  await show("stay");
  if (decision?.isWaiting) decision.draft = last.draft;
  say("Undone.");
}

function splitGroup() {
  return leave("stay", decision.members.map((member) => member.value));
}

/** What one student wrote elsewhere says nothing of the rest of a group. */
async function showOthers() {
  if (!screen.querySelector(".others") && decision.members.length) await splitGroup();
  screen.querySelector(".others")?.toggleAttribute("open");
}

/** Afresh, since another marker may have changed it. */
async function openRubric() {
  await leave("stay");
  document.querySelector("#rubric")?.showModal();
  document.querySelector(".edit:not([data-number]) input")?.focus();
}

async function editItem(form) {
  const { text, points } = Object.fromEntries(new FormData(form));
  const number = Number(form.dataset.number) || null;
  const edit = { question: decision.form.dataset.question, number, text, points };
  try {
    const effect = await (await ask("item", edit)).json();
    await leave("stay");
    say(effect);
  } catch (error) {
    form.parentElement.querySelector(".hint").textContent = error.message;
  }
}

async function hold() {
  const response = await ask("hold", { ...place, at: decision ? at : "" }).catch(() => null);
  if (response) document.querySelector("#progress").innerHTML = await response.text();
}

function say(text) {
  document.querySelector("#status").textContent = text;
}

function focusAnswer() {
  screen.querySelector(".work")?.focus({ preventScroll: true });
}

document.addEventListener("keydown", (event) => {
  // Some layouts type [ and ] with AltGr, which Windows reports as Ctrl and Alt.
  const isShortcut = event.metaKey || ((event.ctrlKey || event.altKey) && !"[]".includes(event.key));
  if (isShortcut || event.isComposing || document.querySelector("dialog[open]")) return;
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  if (key === "Escape") return focusAnswer();
  if (key === "Enter" && (event.shiftKey || event.target.matches("a, button, summary"))) return;
  // With no items to tick, a digit starts the mark. No letter belongs in one.
  if (/^\d$/.test(key) && decision?.items.length === 0 && !isTyping(event) && !isBusy) return COMMANDS.m();
  const isCommand = key === "Enter" || (event.target === decision?.mark && /^[a-z]$/.test(key));
  if (isTyping(event) && !isCommand) return;
  if (isCommand) focusAnswer();
  const mayAct = !isBusy && !(event.repeat && !key.startsWith("Arrow"));
  if (key in COMMANDS || isCommand) event.preventDefault();
  if (!mayAct) return;
  if (key in COMMANDS) COMMANDS[key]();
  else if (!decision?.tick(key)) steerViewer(key);
});

document.addEventListener("click", ({ target, detail }) => {
  // After a click on a control, Enter should still save.
  if (detail && target.closest("button, summary") && !target.closest("dialog")) focusAnswer();
  const key = target.closest("button[data-key]")?.dataset.key;
  if (key && !isBusy) COMMANDS[key]();
});

screen.addEventListener(
  "toggle",
  async ({ target }) => {
    if (!target.matches(".others[open]")) return;
    try {
      target.lastElementChild.innerHTML = await (await ask(`others?at=${at}`)).text();
      fitFormulas(target);
    } catch (error) {
      showFailure(error.message);
    }
  },
  true,
);

screen.addEventListener("submit", (event) => {
  if (event.target.method === "dialog") return;
  event.preventDefault();
  alone(event.target.matches(".edit") ? () => editItem(event.target) : saveAndGoOn);
});

addEventListener("beforeunload", (event) => decision?.isChanged && event.preventDefault());
addEventListener("pagehide", () => ask("hold", place, { keepalive: true }).catch(() => {}));
addEventListener("pageshow", ({ persisted }) => persisted && alone(() => leave("stay")));
setInterval(() => isBusy || hold(), MILLISECONDS_BETWEEN_HOLDS);
alone(() => show("stay"));
