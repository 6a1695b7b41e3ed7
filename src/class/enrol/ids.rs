//! Pairs rows and owners by their ids.

use std::cmp::Reverse;

use super::{Download, Link, sole_pairs};
use crate::base::order::Order;
use crate::class::roster::{Roster, loose_id};
use crate::record::Lms;

/// A link for each entry, and the column of ids that the class goes by. That column is tried first,
/// as one student's number may be another's login. Exact ids go before looser matches.
pub fn pair(download: &Download, roster: &Roster) -> (Vec<Link>, usize) {
    let (entries, owners) = (&roster.entries, download.owners);
    let mut links = vec![Link::None; entries.len()];
    let mut is_paired = vec![false; owners.len()];
    let pairs = |column: usize, key: fn(&str) -> String, links: &[Link], is_paired: &[bool]| {
        let listed = entries.iter().enumerate().filter(|it| links[it.0] == Link::None);
        let listed = listed.filter_map(|(index, entry)| {
            entry.ids.get(column).filter(|id| !id.is_empty()).map(|id| (index, key(id)))
        });
        let submitted = owners.iter().enumerate().filter(|it| !is_paired[it.0]);
        sole_pairs(listed, submitted.map(|(index, owner)| (index, key(&owner.student.id))))
    };

    // A system's download has the ids of its own sheet. Only Brightspace's may have any.
    let is_one_system = download.has_own_ids
        && roster.lms == download.lms
        && roster.lms.is_some_and(|it| it != Lms::Brightspace);
    let width = entries.iter().map(|entry| entry.ids.len()).max().unwrap_or(0);
    let mut columns: Vec<_> = (0..if is_one_system { 1 } else { width }).collect();
    columns.order_by_cached_key(|&column| {
        let count = |key| pairs(column, key, &links, &is_paired).len();
        Reverse(count(loose_id).max(count(str::to_owned)))
    });
    for key in [str::to_owned, loose_id] {
        for &column in &columns {
            for (entry, owner) in pairs(column, key, &links, &is_paired) {
                (links[entry], is_paired[owner]) = (Link::Own(owner), true);
            }
        }
    }
    (links, columns.first().copied().unwrap_or(0))
}
