// The reader's corrections. A mark has its `text`, its `row` of the corrections file, and perhaps
// further rows that go `along` with it. The browser keeps them under the page's path.

const MARKS_KEY = `kgbuild corrections ${location.pathname}`;

let marks = [];
let areKept = true;

const keyOf = (mark) => JSON.stringify(mark.row);
const isMarked = (key) => marks.some((mark) => keyOf(mark) === key);

function withStorage(use) {
  try {
    if (areKept) use(localStorage);
  } catch {
    areKept = false; // it is full, or the browser forbids it
  }
}

function loadMarks() {
  withStorage((storage) => { marks = JSON.parse(storage.getItem(MARKS_KEY)) ?? []; });
  showMarks();
}

function toggleMark(mark) {
  loadMarks(); // another tab may have added some
  const others = marks.filter((other) => keyOf(other) !== keyOf(mark));
  marks = others.length < marks.length ? others : withoutContradictions([...marks, mark]);
  withStorage((storage) => storage.setItem(MARKS_KEY, JSON.stringify(marks)));
  showMarks();
}

/** A run refuses a file that both joins and parts two entities. Joining them again undoes the parting. */
function withoutContradictions(all) {
  const groups = new Map();
  for (const [, first, , second] of all.map((mark) => mark.row).filter(([rule]) => rule === "same")) {
    const group = [first, second].flatMap((iri) => groups.get(iri) ?? iri);
    for (const iri of group) groups.set(iri, group);
  }
  return all.filter(({ row: [rule, first, , second] }) => (
    rule !== "different" || !groups.get(first)?.includes(second)
  ));
}

/** A button that adds a mark, and takes it back when it is pressed again. */
const markButton = (text, mark) => make(
  "button",
  { "data-mark": keyOf(mark), "aria-pressed": isMarked(keyOf(mark)), onclick: () => toggleMark(mark) },
  text,
);

function showMarks() {
  byId("marked").textContent = marks.length || "";
  const keys = new Set(marks.map(keyOf));
  for (const element of document.querySelectorAll("[data-mark]")) {
    if (element.tagName === "BUTTON") element.ariaPressed = String(keys.has(element.dataset.mark));
    else element.classList.toggle("wrong", keys.has(element.dataset.mark));
  }
  const item = (mark) => {
    const remove = () => {
      toggleMark(mark);
      byId("corrections").querySelector("h2").focus({ preventScroll: true });
    };
    const undo = make("button", { "aria-label": `Remove: ${mark.text}`, onclick: remove }, "Remove");
    return make("li", {}, make("span", { class: "badge" }, mark.row[0]), make("span", {}, mark.text), undo);
  };
  byId("marks").replaceChildren(...marks.map(item));
  byId("download").disabled = !marks.length;
  byId("kept").textContent = areKept
    ? `${plural(marks.length, "correction")}. This browser keeps the list for as long as the page stays at this path.`
    : "This browser does not let the page keep the list. Download it before you leave.";
}

function correctionsFile() {
  const parted = marks.filter(({ row }) => row[0] === "different").map(({ row }) => row[3]);
  const rows = marks.flatMap(({ row, along = [], text }) => (
    [row, ...along.filter((further) => !parted.includes(further[3]))].map((cells) => [...cells, `# ${text}`])
  ));
  // A space keeps a spreadsheet from running a cell, and a run passes over it.
  const plain = (text) => text.replace(/\s+/g, " ").replace(/^[=+\-@]/, " $&");
  const cell = (text) => (/[",;]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);
  return [["rule", "subject", "relation", "object", "note"], ...rows]
    .map((cells) => `${cells.map(plain).map(cell).join(",")}\r\n`).join("");
}

function setUpMarks() {
  byId("download").onclick = () => {
    // Without the mark at its start, Excel does not read the file as UTF-8.
    const file = new Blob(["\ufeff", correctionsFile()], { type: "text/csv" });
    make("a", { href: URL.createObjectURL(file), download: "corrections.csv" }).click();
  };
  addEventListener("storage", loadMarks);
  addEventListener("beforeunload", (event) => {
    if (!areKept && marks.length) event.preventDefault();
  });
  loadMarks();
}

/** IRIs name one fact exactly. Angle brackets keep a spreadsheet from rewriting a date. */
function wrongMark(fact) {
  const { subject, predicate, object } = fact;
  const target = object.type === null ? `<${object.iri}>` : object.iri;
  return { text: sentenceOf(fact), row: ["wrong", subject.iri, predicate.iri, target] };
}
