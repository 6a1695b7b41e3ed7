//! Binary search on the window's width. A width works if a flood succeeds for some bottom.

use super::flood::Flood;
use super::terrain::{Terrain, Window};

pub fn narrowest(terrain: &Terrain) -> u32 {
    let span = terrain.required_span;
    let mut flood = Flood::new(terrain);
    let mut least = terrain.width(span);
    let mut most = terrain.width(Window { bottom: 0, top: terrain.level_count() - 1 });
    while least < most {
        let width = least.midpoint(most);
        let mut windows = (0..=span.bottom).map(|bottom| terrain.window_from(bottom, width));
        if windows.any(|window| window.top >= span.top && flood.connects(window)) {
            most = width;
        } else {
            least = width + 1;
        }
    }
    least
}
