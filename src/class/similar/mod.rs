//! Finds the students whose programs are alike. It runs nothing, and decides nothing.
//!
//! `shape` masks a program's tokens and cuts them into n-grams, `index` scores each pair by the
//! rare ones that it shares, and `ranking` picks what to show, with its `evidence`.

mod evidence;
mod index;
mod ranking;
mod reading;
mod shape;
mod unused;

use std::collections::HashSet;

use crate::class::intake::{Request, Work};
use crate::record::{Similarity, SourceText};
use ranking::Ranking;
pub use reading::{Background, guess_problems, unnamed_problem};

/// What to list for each problem.
#[derive(Clone, Copy)]
pub struct Listing {
    /// `None` lists every pair, even those that share nothing.
    pub most_pairs: Option<usize>,
    /// Pairs that join a cluster are counted apart, and each member's closest pair is listed too.
    pub covers_clusters: bool,
    /// Pairs come with their matching lines.
    pub explains: bool,
}

impl Listing {
    pub const IN_RECORD: Self =
        Self { most_pairs: Some(30), covers_clusters: true, explains: true };
}

/// What one student or team wrote for one problem.
struct Document {
    id: String,
    teammates: Vec<String>,
    team: Option<String>,
    is_earlier: bool,
    /// It was judged, so its result holds its sources.
    has_result: bool,
    sources: Vec<SourceText>,
}

/// One entry for each of the request's problems. `work` is what the request gave.
pub fn compare(
    work: &[Work],
    background: &Background,
    request: &Request,
    listing: Listing,
) -> anyhow::Result<Vec<Similarity>> {
    let of_problem = |index: usize| {
        let (mut programs, not_compared) = reading::programs(work, index, None, request)?;
        for (name, earlier) in &background.earlier {
            programs.extend(reading::programs(earlier, index, Some(name), request)?.0);
        }
        let starter = Background::starter_for(&request.problems[index], request);
        let problem = request.problems[index].name.clone();
        let (pairs, clusters) =
            Ranking::new(&programs, &starter, request.config).list(listing, request.cancel)?;
        let paired = pairs.iter().flat_map(|pair| [&pair.a, &pair.b]);
        let listed: HashSet<_> = paired.chain(clusters.iter().flatten()).collect();
        let mut found = Similarity { programs: programs.len(), ..Similarity::default() };
        for program in programs.into_iter().filter(|it| listed.contains(&it.id)) {
            if !program.teammates.is_empty() {
                found.teammates.insert(program.id.clone(), program.teammates);
            }
            if listing.covers_clusters && !program.has_result {
                found.sources.insert(program.id, reading::as_kept(program.sources));
            }
        }
        Ok(Similarity { problem, not_compared, pairs, clusters, ..found })
    };
    (0..request.problems.len()).map(of_problem).collect()
}
