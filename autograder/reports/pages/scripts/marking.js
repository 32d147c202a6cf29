// The reading view: one question's answers, beside its prompt, rubric and model answer.

class MarkingDesk {
  view = document.getElementById("marking");
  menu = this.view.querySelector("select");
  search = this.view.querySelector("[type=search]");
  waitingOnly = this.view.querySelector("[type=checkbox]");
  list = document.getElementById("answers");
  pager = new Pager(this.view.querySelector(".pager"), this.list, 50, (each) => this.card(each));
  answers = [];
  keys = {
    j: () => this.step(1),
    k: () => this.step(-1),
    n: () => this.turn(1),
    p: () => this.turn(-1),
    s: () => this.current()?.querySelector("summary")?.click(),
  };

  constructor() {
    this.menu.onchange = () => this.turn(0);
    this.search.oninput = this.waitingOnly.onchange = () => this.draw();
  }

  get state() {
    return [this.menu.value, this.search.value, this.waitingOnly.checked];
  }

  set state([question, search, isWaitingOnly]) {
    [this.menu.value, this.search.value] = [question, search];
    this.waitingOnly.checked = isWaitingOnly;
    if (this.menu.selectedIndex < 0) this.menu.selectedIndex = 0; // The question has gone since.
  }

  /** A student, since a new run may have changed which answers are listed. */
  get place() {
    const answer = this.pager.items[this.pager.start + this.placeOnPage()];
    return answer && (scrollY || this.current()) ? data.students[answer.student].id : null;
  }

  /** If their answer is no longer listed, the next one is taken. */
  set place(id) {
    const student = data.students.findIndex((each) => each.id === id);
    const place = this.pager.items.findIndex((each) => each.student >= student);
    if (student >= 0 && place >= 0) this.focus(place);
  }

  async open(id, studentId) {
    const guides = [...this.view.querySelectorAll("aside")];
    const named = (wanted) => guides.find((each) => each.dataset.question === wanted);
    const guide = named(id) ?? named(this.menu.value);
    if (!guide) return;
    this.menu.value = guide.dataset.question;
    const answers = await unpack(guide.querySelector("script").textContent);
    if (this.menu.value !== guide.dataset.question) return; // The marker has moved on meanwhile.
    for (const each of guides) each.hidden = each !== guide;
    this.question = data.questions.find((each) => each.id === this.menu.value);
    this.answers = answers;
    const place = answers.findIndex((each) => data.students[each.student].id === studentId);
    if (place >= 0) [this.search.value, this.waitingOnly.checked] = ["", false];
    this.draw();
    fitFormulas(guide);
    if (place < 0) return;
    this.focus(place);
    // From here the marker moves on, and a reload must not lead back.
    history.replaceState(history.state, "", address("marking", this.menu.value));
  }

  draw() {
    const matches = matcher(this.search.value);
    const isWanted = ({ student, source, is_waiting }) =>
      (is_waiting || !this.waitingOnly.checked) &&
      matches(data.students[student].id, data.students[student].name, source);
    this.pager.show(this.answers.filter(isWanted));
  }

  turn(by) {
    const option = this.menu.options[this.menu.selectedIndex + by];
    if (!option) return;
    option.selected = true;
    location.hash = address("marking", option.value);
  }

  current() {
    return document.activeElement.closest("#answers article");
  }

  /** Of the answer in focus, or else of the first one on the screen. */
  placeOnPage() {
    const cards = [...this.list.children];
    const top = this.view.querySelector(".tools").getBoundingClientRect().bottom;
    const isOnScreen = (card) => card.getBoundingClientRect().bottom > Math.max(top, 52) + 40;
    return this.current() ? cards.indexOf(this.current()) : cards.findIndex(isOnScreen);
  }

  step(by) {
    const index = this.pager.start + this.placeOnPage() + (this.current() ? by : 0);
    if (this.pager.items[index]) this.focus(index);
  }

  focus(index) {
    const card = this.pager.reveal(index);
    card.focus({ preventScroll: true });
    measureTools();
    card.scrollIntoView();
  }

  card(answer) {
    const { id, name } = data.students[answer.student];
    const mark = `${answer.points} / ${this.question.points}`;
    const source = element("pre", {}, answer.source);
    return element(
      "article",
      { className: "card padded", tabIndex: -1 },
      element(
        "header",
        {},
        element("h3", {}, link(id, "student", id), " ", element("small", {}, name)),
        answer.flag && tag("partial", answer.flag),
        answer.points === null ? tag("waiting", "Waiting") : tag("graded", mark),
      ),
      answer.pictures[0] && element("div", { className: "pictures" }, ...answer.pictures.map(image)),
      markup(answer.html, "prose by-line"),
      labelled("Read as", answer.reading),
      ...answer.remarks.map((remark) => element("p", { className: "typed quiet" }, remark)),
      markup(answer.items),
      markup(answer.comment),
      answer.source && element("details", {}, element("summary", {}, "Typed source"), source),
    );
  }
}

/** The one place where data becomes markup: typesetting/ and parts.html escaped the text. */
function markup(innerHTML, className = "") {
  return innerHTML && element("div", { className, innerHTML });
}

/** With its size from the PNG's header, so that nothing moves when it has loaded. */
function image(name) {
  const png = document.getElementById(`picture-${name}`).textContent;
  const header = new DataView(Uint8Array.from(atob(png.slice(0, 32)).padEnd(24), byteOf).buffer);
  const [width, height] = [header.getUint32(16), header.getUint32(20)];
  const src = `data:image/png;base64,${png}`;
  return element("img", { src, width, height, alt: "What the student's code drew" });
}

const byteOf = (character) => character.charCodeAt(0);

function unpack(packed) {
  const text = atob(packed);
  const bytes = new Uint8Array(text.length).map((_, place) => text.charCodeAt(place));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Response(stream).json();
}
