//! Picks the pairs and the clusters to show from the programs for one problem.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::index::{Index, Overlap};
use super::shape::{self, Shape};
use super::{Document, Listing, evidence};
use crate::base::cancel::{Cancel, Interrupted};
use crate::base::order::Order;
use crate::language::config::Config;
use crate::record::{SimilarPair, SourceText};

/// Pairs from this score on join a cluster, unless they are weak.
const CLUSTER_SCORE: f64 = 0.5;
/// A pair is weak with a program of fewer tokens, or with fewer shared n-grams that count.
const SHORTEST_PROGRAM: usize = 50;
const FEWEST_GRAMS: usize = 40;
/// Where every pair is listed, only so many get their matching lines.
const MOST_EXPLAINED: usize = 1000;
/// A comment or string is rare if at most one program in so many has it.
const RARE_TEXT_ONE_IN: usize = 10;

#[derive(Clone, Copy)]
struct Scored {
    a: usize,
    b: usize,
    score: f64,
    is_weak: bool,
}

pub struct Ranking<'a> {
    /// Those of earlier classes come last.
    programs: &'a [Document],
    config: &'a Config,
    index: Index,
    lengths: Vec<usize>,
    /// By the hash of a comment or a string, how many programs have it.
    text_holders: HashMap<u64, usize>,
}

impl<'a> Ranking<'a> {
    pub fn new(programs: &'a [Document], starter: &[SourceText], config: &'a Config) -> Self {
        let (mut lengths, mut text_holders) = (Vec::new(), HashMap::new());
        let mut given = HashSet::new();
        for file in starter {
            // Students call what the starter code leaves unused, so all of it is taken.
            let shape = Shape::reached_from(None, std::slice::from_ref(file), config);
            given.extend(shape.grams());
            text_holders.extend(shape.texts.iter().map(|text| (shape::hash(text), usize::MAX / 2)));
        }
        let grams = programs.iter().map(|program| {
            let shape = Shape::of(&program.sources, config);
            lengths.push(shape.symbols.len());
            for text in shape.texts.iter().map(shape::hash).collect::<HashSet<_>>() {
                *text_holders.entry(text).or_default() += 1;
            }
            shape.grams()
        });
        let index = Index::new(grams, &given);
        Self { programs, config, index, lengths, text_holders }
    }

    /// The pairs, most alike first, and the clusters.
    pub fn list(
        &self,
        listing: Listing,
        cancel: &Cancel,
    ) -> Result<(Vec<SimilarPair>, Vec<Vec<String>>), Interrupted> {
        // Where both are wanted, a large cluster must not crowd out the pairs below its score.
        let [mut strong, mut best] = [listing.most_pairs; 2].map(Best::new);
        let mut clusters = Clusters((0..self.programs.len()).collect());
        let mut closest = vec![None::<Scored>; self.programs.len()];
        for a in (0..self.programs.len()).filter(|&a| !self.programs[a].is_earlier) {
            if cancel.is_cancelled() {
                return Err(Interrupted);
            }
            for pair in self.pairs_of(a) {
                let is_strong = pair.score >= CLUSTER_SCORE && !pair.is_weak;
                let list =
                    if is_strong && listing.covers_clusters { &mut strong } else { &mut best };
                list.offer(pair);
                if is_strong {
                    clusters.join(pair.a, pair.b);
                    for side in [pair.a, pair.b] {
                        closest[side] =
                            closest[side].filter(|it| it.score >= pair.score).or(Some(pair));
                    }
                }
            }
        }
        let mut kept = best.into_pairs();
        if listing.covers_clusters {
            kept.extend(strong.into_pairs());
            kept.extend(closest.into_iter().flatten());
            sort(&mut kept);
            kept.dedup_by_key(|it| (it.a, it.b));
        }
        let is_explained =
            |rank| listing.explains && (listing.covers_clusters || rank < MOST_EXPLAINED);
        let pairs =
            kept.into_iter().enumerate().map(|(rank, it)| self.describe(it, is_explained(rank)));
        let ids = |members: Vec<usize>| {
            members.into_iter().map(|it| self.programs[it].id.clone()).collect()
        };
        Ok((pairs.collect(), clusters.largest_first().into_iter().map(ids).collect()))
    }

    fn pairs_of(&self, a: usize) -> impl Iterator<Item = Scored> {
        let team = &self.programs[a].team;
        let overlaps = self.index.overlaps_after(a);
        let of_others =
            overlaps.filter(move |(b, _)| team.is_none() || self.programs[*b].team != *team);
        of_others.map(move |(b, Overlap { score, grams })| {
            let is_weak =
                grams < FEWEST_GRAMS || self.lengths[a].min(self.lengths[b]) < SHORTEST_PROGRAM;
            Scored { a, b, score, is_weak }
        })
    }

    fn describe(&self, scored: Scored, is_explained: bool) -> SimilarPair {
        let [a, b] = [scored.a, scored.b].map(|it| &self.programs[it]);
        let mut pair = SimilarPair {
            a: a.id.clone(),
            b: b.id.clone(),
            score: scored.score,
            weak: scored.is_weak,
            earlier: b.is_earlier,
            ..SimilarPair::default()
        };
        if is_explained {
            let sources = [&a.sources[..], &b.sources[..]];
            let shapes = sources.map(|it| Shape::of(it, self.config));
            let most_holders = (self.programs.len() / RARE_TEXT_ONE_IN).max(3);
            let is_rare = |text: &str| {
                self.text_holders.get(&shape::hash(text)).is_some_and(|&it| it <= most_holders)
            };
            pair.matches = evidence::matches(&shapes, sources, |gram| self.index.counts(gram));
            pair.shared_text = evidence::shared_text(&shapes, is_rare);
        }
        pair
    }
}

fn sort(pairs: &mut [Scored]) {
    pairs.order_by(|x, y| y.score.total_cmp(&x.score).then((x.a, x.b).cmp(&(y.a, y.b))));
}

/// The best of the pairs that it is offered, in memory that does not grow with their number.
struct Best {
    most: usize,
    pairs: Vec<Scored>,
    score_to_beat: f64,
}

impl Best {
    /// Without a bound, it also takes the pairs that share nothing.
    fn new(most: Option<usize>) -> Self {
        let score_to_beat = if most.is_some() { 0.0 } else { -1.0 };
        Self { most: most.unwrap_or(usize::MAX), pairs: Vec::new(), score_to_beat }
    }

    fn offer(&mut self, pair: Scored) {
        if pair.score > self.score_to_beat {
            self.pairs.push(pair);
        }
        if self.pairs.len() / 2 > self.most {
            self.trim();
            self.score_to_beat = self.pairs.last().map_or(0.0, |it| it.score);
        }
    }

    fn trim(&mut self) {
        sort(&mut self.pairs);
        self.pairs.truncate(self.most);
    }

    fn into_pairs(mut self) -> Vec<Scored> {
        self.trim();
        self.pairs
    }
}

/// Disjoint sets of programs, each known by its first.
struct Clusters(Vec<usize>);

impl Clusters {
    fn first_of(&mut self, mut member: usize) -> usize {
        while self.0[member] != member {
            self.0[member] = self.0[self.0[member]];
            member = self.0[member];
        }
        member
    }

    fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.first_of(a), self.first_of(b));
        self.0[a.max(b)] = a.min(b);
    }

    fn largest_first(mut self) -> Vec<Vec<usize>> {
        let mut by_first = BTreeMap::<_, Vec<_>>::new();
        (0..self.0.len())
            .for_each(|member| by_first.entry(self.first_of(member)).or_default().push(member));
        let mut clusters: Vec<_> = by_first.into_values().filter(|it| it.len() > 1).collect();
        clusters.order_by_key(|members| std::cmp::Reverse(members.len()));
        clusters
    }
}
