// Clusters and pairs of similar programs, as similar.rs writes them.

/**
 * @typedef {{id: string, result: ?number, teammates: string[], sources: ?number}} Author
 * @typedef {{authors: [number, number], score: number, is_weak: boolean, evidence: number}} SimilarPair
 * @typedef {{problem: string, programs: number, authors: Author[], pairs: SimilarPair[],
 *   clusters: number[][], not_compared: string[]}} Similarity
 */

const PAIRS_AT_ONCE = 10;
const SIMILAR_CAUTION = "Similar does not mean copied: read both programs. No grade depends on this, and students do not see it.";
const WEAK_EVIDENCE = "There is so little code behind this score that it may be chance.";

const similarities = () => section("similar");

/** @param {Author} author */
const authorName = ({ id, result, teammates }) => [result === null ? id : whoIs(result), ...teammates].join(" + ");

/** @param {SimilarPair} pair */
const likeness = ({ score }) => `${Math.floor(score * 100 + 1e-6)}%`;

/** @type {(found: Similarity, pair: SimilarPair) => Place} */
function pairPlace(found, { authors }) {
  const [a, b] = authors.map((it) => found.authors[it].id);
  return { view: "pair", among: found.problem, a, b, on: address.get("on") ?? "" };
}

/** @param {Author} author */
const earlierTag = ({ result }) => (result === null ? element("span", { class: "tag" }, "earlier class") : "");

/** @type {(found: Similarity, pairs: SimilarPair[]) => HTMLElement} */
const pairList = (found, pairs) =>
  firstOf(element("ul", { class: "similar-pairs" }), pairs, PAIRS_AT_ONCE, (pair) => {
    const [a, b] = pair.authors.map((it) => found.authors[it]);
    const weak = pair.is_weak ? element("span", { class: "tag", title: WEAK_EVIDENCE }, "weak") : "";
    const names = element("span", {}, authorName(a), muted(" and "), authorName(b), earlierTag(b), weak);
    const meter = element("span", { class: "meter" }, bar(pair.score));
    return element("li", {}, link(pairPlace(found, pair), element("b", {}, likeness(pair)), meter, names));
  });

/** @param {Similarity} found */
function similarityCard(found) {
  const clusterOf = new Map(found.clusters.flatMap((members, nth) => members.map((it) => [it, nth])));
  const byCluster = grouped(found.pairs, ({ authors: [a, b] }) => (clusterOf.get(a) === clusterOf.get(b) ? clusterOf.get(a) : undefined));
  const drawCluster = (/** @type {number} */ nth) => {
    const members = found.clusters[nth].map((it) => found.authors[it]);
    const names = members.length > 2 ? remark(members.map(authorName).join(", ")) : "";
    return element("li", { class: "cluster" }, element("h4", {}, counted(members.length, "program")), names, pairList(found, byCluster.get(nth) ?? []));
  };
  const others = byCluster.get(undefined) ?? [];
  const clusters = found.clusters.length ? firstOf(element("ul"), range(found.clusters.length), PAIRS_AT_ONCE, drawCluster) : remark("No programs stand out.");
  const rest = others.length ? element("div", {}, element("h3", {}, "The closest other pairs"), pairList(found, others)) : "";
  const missed = found.not_compared.length ? remark(`Not compared, as no source was recognised: ${found.not_compared.join(", ")}`) : "";
  const heading = element("div", { class: "standing" }, element("h2", {}, found.problem), muted(`${counted(found.programs, "program")} compared`));
  const parts = element("div", { class: "halves" }, element("div", {}, element("h3", {}, "Clusters"), clusters), rest);
  return element("section", { class: "card similarity" }, heading, parts, missed);
}

function drawSimilar() {
  const chosen = similarities().filter((it) => it.problem === address.get("on"));
  const toolbar = element("div", { class: "toolbar" }, problemChoice(redraw), muted(SIMILAR_CAUTION));
  return [toolbar, ...(chosen.length ? chosen : similarities()).map(similarityCard)];
}

addView({
  name: "similar",
  title: "Similar",
  isOffered: section("similar-count") !== null,
  count: () => section("similar-count") ?? 0,
  draw: drawSimilar,
});

