// What lies behind one fact: its sentences, and where they stand.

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

const sumOf = (amount, write = digits) => amount && `${write(amount.value)} ${amount.currency ?? ""}`.trim();

/** Such as "Controller · 2011 – 2019". */
function spellLine({ role, start, end, ended, date, amount }) {
  const time = start && end ? `${start} – ${end}` : (start && `from ${start}`) || (end && `until ${end}`);
  const whole = (text) => text && make("span", { class: "whole" }, text);
  return make("small", { class: "spell" }, dotted(role, whole(time), ended && !end && "ended", whole(date), sumOf(amount)));
}

/** The style shows three, until the fact is open. */
const spellLines = ({ spells }) => [
  spells.map(spellLine),
  spells.length > 3 && make("span", { class: "spells-left" }, `and ${digits(spells.length - 3)} more`),
];

/** A document's own URL could run a script or open a local file, so only the web's are links. */
const isWebAddress = (url) => /^https?:\/\/\S/i.test(url ?? "");

function sourceLine({ source, name, title, date, url, page, fields }) {
  const document = index.sources.length > 1 ? `${source} / ${name}` : name;
  const cited = isWebAddress(url)
    ? make("a", { href: url, title: url, target: "_blank", rel: "noopener noreferrer" }, title || document)
    : title || document;
  return make("span", {}, dotted(
    make("cite", {}, cited),
    date && make("time", {}, date),
    title && document,
    page && `page ${page}`,
    !isWebAddress(url) && !Object.values(fields).includes(url) && url,
    ...Object.entries(fields).map(([key, value]) => `${key}: ${value}`),
  ));
}

const quotation = (fact, evidence) => make(
  "figure",
  {},
  make("blockquote", { dir: "auto" }, highlighted(fact, evidence)),
  evidence.spells.map(spellLine),
  make("figcaption", { class: "soft" }, sourceLine(evidence), counted(percent(evidence.confidence))),
);

async function quotations(fact) {
  if (fact.copied) return [soft("From the input graph. No document states it.")];
  const evidence = await evidenceOf([fact]);
  const rest = fact.support - new Set(evidence.map(({ text }) => text)).size;
  const note = `${plural(rest, "more text")} not on this page: raise --max-evidence to keep more.`;
  const shown = (one) => (
    one.source === index.user ? soft(`Added in ${one.name}. To take it back, remove its row there.`) : quotation(fact, one)
  );
  return [...evidence.map(shown), ...(rest > 0 ? [soft(note)] : [])];
}
