// What every view needs. The scripts are joined into one module, in the order that document.py gives.

const data = JSON.parse(document.getElementById("data").textContent);
data.details = data.details.map((row) => Object.fromEntries(data.fields.map((e, n) => [e, row[n]])));

/** Strings become text, never markup. Children that are empty or false are left out. */
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

const tag = (tone, text) => element("span", { className: `tag ${tone}` }, text);
const address = (...parts) => `#${parts.map(encodeURIComponent).join("/")}`;
const link = (text, ...parts) => element("a", { href: address(...parts) }, text);
const feedbackLink = (student) => element("a", { href: student.feedback }, "Feedback");
const shown = (points) => String(points ?? "–");

function labelled(label, text, className = "") {
  const caption = element("small", {}, label);
  return text && element("p", { className: `typed ${className}` }, caption, " ", text);
}

/** A test for whether some texts hold every word of a query, whatever the case and accents. */
function matcher(query) {
  const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
  const words = plain(query).split(/\s+/).filter(Boolean);
  return (...texts) => {
    const text = words.length ? plain(texts.join(" ")) : "";
    return words.every((word) => text.includes(word));
  };
}
