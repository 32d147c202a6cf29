// The form on which one answer gets its mark. The server works the mark out again when it saves.

export class Decision {
  constructor(form) {
    this.form = form;
    this.items = [...form.querySelectorAll("[name=item]")];
    this.members = [...document.querySelectorAll(".members input")];
    this.mark = form.elements.mark;
    this.comment = form.elements.comment;
    this.maximum = Number(form.dataset.maximum || Infinity);
    this.reusable = [...form.querySelectorAll(".reuse button")];
    form.closest(".desk").addEventListener("input", ({ target }) => {
      if (this.items.includes(target)) this.mark.value = "";
      if (target === this.comment) this.offerComments();
      this.update();
    });
    for (const button of this.reusable) button.addEventListener("click", () => this.reuse(button));
    this.comment.addEventListener("focus", () => this.offerComments());
    this.comment.addEventListener("keydown", (event) => this.steerComments(event));
    this.update();
  }

  get ticked() {
    return this.items.filter((item) => item.checked);
  }

  get typed() {
    return this.mark.value.trim();
  }

  get acceptsSuggestion() {
    return !this.typed && !this.ticked.length && this.form.dataset.suggested !== "";
  }

  get hasMark() {
    return Boolean(this.typed || this.ticked.length || this.acceptsSuggestion);
  }

  get isMarkChanged() {
    const isTicked = this.items.some((item) => item.checked !== item.defaultChecked);
    return isTicked || this.mark.value !== this.mark.defaultValue;
  }

  get isChanged() {
    return this.isMarkChanged || this.comment.value !== this.comment.defaultValue;
  }

  get isWaiting() {
    return "waiting" in this.form.dataset;
  }

  get takenOut() {
    return this.members.filter((member) => !member.checked).map((member) => member.value);
  }

  get draft() {
    const items = this.ticked.map((item) => item.value);
    return { items, mark: this.mark.value, comment: this.comment.value, takenOut: this.takenOut };
  }

  set draft({ items, mark, comment, takenOut }) {
    for (const item of this.items) item.checked = items.includes(item.value);
    for (const member of this.members) member.checked = !takenOut.includes(member.value);
    this.mark.value = mark;
    this.comment.value = comment;
    this.update();
  }

  toJSON() {
    const targets = [...document.querySelectorAll("[data-target]:not(input:not(:checked))")];
    return {
      targets: targets.map((element) => JSON.parse(element.dataset.target)),
      items: this.ticked.map((item) => Number(item.value)),
      typed: this.typed,
      suggested: this.acceptsSuggestion ? this.form.dataset.suggested : null,
      is_comment_only: !this.isWaiting && !this.isMarkChanged,
    };
  }

  /** Says whether the key belongs to an item. */
  tick(key) {
    const item = this.items.find((each) => each.dataset.itemKey === key);
    item?.click();
    item?.parentElement.scrollIntoView({ block: "nearest" });
    return Boolean(item);
  }

  giveAll() {
    if (this.maximum === Infinity) return;
    for (const item of this.items) item.checked = earns(item) && points(item) > 0;
    const isFull = this.ticked.length && rounded(this.sum()) === rounded(this.maximum);
    if (!isFull) for (const item of this.items) item.checked = false;
    this.mark.value = isFull ? "" : rounded(this.maximum);
    this.update();
  }

  giveNothing() {
    for (const item of this.items) item.checked = false;
    this.mark.value = "0";
    this.update();
  }

  /** Deductions and caps on their own count from full marks. */
  sum() {
    const start = this.ticked.some(earns) ? 0 : this.maximum;
    const total = this.ticked.filter((item) => !isCap(item)).reduce((n, item) => n + points(item), start);
    return Math.min(total, ...this.ticked.filter(isCap).map(points));
  }

  update() {
    const sum = rounded(this.ticked.length ? this.sum() : Number(this.form.dataset.suggestedPoints));
    const held = Math.min(Math.max(sum, 0), rounded(this.maximum));
    this.mark.placeholder = this.ticked.length || this.acceptsSuggestion ? held : "–";
    const count = this.members.length - this.takenOut.length;
    const verb = this.acceptsSuggestion ? "Accept" : this.isWaiting || this.isChanged ? "Save" : "Next";
    this.form.querySelector(".primary span").textContent = count > 1 && verb !== "Next" ? `${verb} all ${count}` : verb;
    this.form.classList.toggle("ready", this.hasMark);
    if (this.typed && this.ticked.length) this.hint(`The typed mark counts. The items give ${sum}.`);
    else if (held !== sum) this.hint(`The items give ${sum}, so the mark is held at ${held}.`);
    else this.hint("");
  }

  hint(text) {
    this.form.querySelector(".hint").textContent = text;
  }

  offerComments() {
    const words = this.comment.value.toLowerCase().split(/\s+/);
    for (const button of this.reusable) {
      button.hidden = !words.every((word) => button.textContent.toLowerCase().includes(word));
      button.classList.remove("chosen");
    }
  }

  steerComments(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const offered = this.reusable.filter((button) => !button.hidden);
    const index = offered.findIndex((button) => button.matches(".chosen"));
    if (step && offered[index + step]) {
      event.preventDefault();
      this.reuse(offered[index + step]);
    }
  }

  reuse(button) {
    for (const each of this.reusable) each.classList.toggle("chosen", each === button);
    button.scrollIntoView({ block: "nearest" });
    this.comment.value = button.textContent;
    this.update();
  }
}

const points = (item) => Number(item.dataset.points);
const isCap = (item) => "cap" in item.dataset;
const earns = (item) => !isCap(item) && points(item) >= 0;
const rounded = (number) => Math.round(number * 100) / 100;
