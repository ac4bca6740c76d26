// What lies behind one fact: its sentences, and the row that would correct it.

/** Offsets count code points, where a JavaScript string counts UTF-16 units. */
function highlighted(fact, { text, spans }) {
  const letters = Array.from(text);
  const cuts = [...new Set([0, ...spans, letters.length])].sort((a, b) => a - b);
  return cuts.slice(1).map((end, n) => {
    const piece = letters.slice(cuts[n], end).join("");
    // A span over the whole text stands for a name that is further off.
    const within = (first) => spans[first] <= cuts[n] && end <= spans[first + 1]
      && spans[first + 1] - spans[first] < letters.length;
    const role = (within(0) && "subject") || (within(2) && "object");
    return role ? make("mark", { title: role, "--colour": colourOf(fact[role]) }, piece) : piece;
  });
}

/** Such as "Controller · 2011 – 2019". */
function spellLine({ role, start, end, ended, date, amount }) {
  const time = start && end ? `${start} – ${end}` : (start && `from ${start}`) || (end && `until ${end}`);
  const sum = amount && `${digits(amount.value)} ${amount.currency ?? ""}`.trim();
  const parts = [role && shortened(role, 120), time, ended && !end && "ended", date, sum];
  return make("small", { class: "spell" }, parts.filter(Boolean).join(" · "));
}

function quotation(fact, evidence) {
  const where = [
    evidence.title,
    evidence.date,
    index.sources.length > 1 ? `${evidence.source} / ${evidence.name}` : evidence.name,
    evidence.page && `page ${evidence.page}`,
    !Object.values(evidence.fields).includes(evidence.url) && evidence.url,
    ...Object.entries(evidence.fields).map(([name, value]) => `${name}: ${value}`),
  ].filter(Boolean).join(" · ");
  return make(
    "figure",
    {},
    make("blockquote", { dir: "auto" }, highlighted(fact, evidence)),
    evidence.spells.map(spellLine),
    make("figcaption", { class: "soft" }, where, counted(percent(evidence.confidence))),
  );
}

async function quotations(fact) {
  if (fact.copied) return [soft("From the input graph. No document states it.")];
  const evidence = await evidenceOf(fact);
  const rest = fact.support - new Set(evidence.map(({ text }) => text)).size;
  const note = `${plural(rest, "more text")} not on this page: raise --max-evidence to keep more.`;
  return [...evidence.map((one) => quotation(fact, one)), ...(rest > 0 ? [soft(note)] : [])];
}

/** IRIs name one fact exactly. No cell starts so that a spreadsheet sees a formula or a date. */
function wrongCells({ subject, predicate, object }) {
  const [from, to] = [subject, object].map((end) => shortened(nameOf(end), 80));
  const target = object.type === null ? `<${object.iri}>` : object.iri;
  return ["wrong", subject.iri, predicate.iri, target, `# ${from} – ${predicate.label} – ${to}`];
}

/** A text editor pastes the row as CSV, and a spreadsheet as cells. */
function offerWrongRow(fact, place) {
  const cells = wrongCells(fact);
  const quoted = (cell) => (/[",;\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell);
  const row = cells.map(quoted).join(",");
  const table = make("table", {}, make("tr", {}, cells.map((cell) => make("td", {}, cell))));
  const oncopy = (event) => {
    event.preventDefault();
    event.clipboardData.setData("text/plain", `${row}\n`);
    event.clipboardData.setData("text/html", table.outerHTML);
  };
  const box = make("input", { readonly: "", value: row, "aria-label": "Correction row", oncopy });
  place.replaceChildren(box);
  place.hidden = false;
  box.focus();
  box.select();
  // Unlike navigator.clipboard, this also works on a page that is served without HTTPS.
  const opening = document.execCommand("copy") ? "Copied. Paste" : "Copy";
  place.prepend(soft(`${opening} this row into your --corrections table, then run again.`));
}
