//! Tries the narrowest untried window. One that fails is widened to a height that blocked it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::flood::Flood;
use super::terrain::{Terrain, Window};

pub fn narrowest(terrain: &Terrain) -> u32 {
    let span = terrain.required_span;
    // Windows that share a bottom come up with rising tops, so one flood can resume through them.
    let mut floods: Vec<Option<Box<Flood>>> = (0..=span.bottom).map(|_| None).collect();
    let top_count = terrain.level_count() - span.top;
    let mut queued = vec![false; floods.len() * top_count];
    let mut queue = BinaryHeap::from([Reverse((terrain.width(span), span))]);

    while let Some(Reverse((width, window))) = queue.pop() {
        let flood = floods[window.bottom].get_or_insert_with(|| Box::new(Flood::new(terrain)));
        if flood.connects(window) {
            return width;
        }
        // A window that admits any blocked neighbour also admits the nearest one on that side.
        let below = (0..window.bottom).rev().find(|&level| flood.borders(level));
        let above = (window.top + 1..terrain.level_count()).find(|&level| flood.borders(level));
        let lowered = below.map(|bottom| Window { bottom, ..window });
        let raised = above.map(|top| Window { top, ..window });
        for wider in lowered.into_iter().chain(raised) {
            if !std::mem::replace(
                &mut queued[wider.bottom * top_count + wider.top - span.top],
                true,
            ) {
                queue.push(Reverse((terrain.width(wider), wider)));
            }
        }
    }
    unreachable!("a flood that has not covered the grid has a blocked neighbour")
}
