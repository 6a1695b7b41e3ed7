//! Raises the window's top after a failed flood and its bottom after a successful one.

use super::flood::Flood;
use super::terrain::{Terrain, Window};

pub fn narrowest(terrain: &Terrain) -> u32 {
    let span = terrain.required_span;
    let mut flood = Flood::new(terrain);
    // A good first guess lets the bottom skip most levels.
    let mut best = terrain.width(widen_evenly(&mut flood, terrain));
    let mut window = Window { bottom: 0, top: span.top };
    loop {
        // No higher bottom works with a lower top, so windows that cannot win need no flood.
        while terrain.width(window) >= best {
            if window.bottom == span.bottom {
                return best;
            }
            window.bottom += 1;
        }
        // The bottom stays put meanwhile, so each of these floods resumes the one before.
        while !flood.connects(window) {
            window.top += 1;
            if window.top == terrain.level_count() {
                return best;
            }
        }
        if terrain.width(window) < best {
            window = tighten_bottom(&mut flood, window, span.bottom);
            best = terrain.width(window);
        }
    }
}

/// Widens the required span on both sides until it works, which takes a single resumed flood.
fn widen_evenly(flood: &mut Flood, terrain: &Terrain) -> Window {
    let mut window = terrain.required_span;
    while !flood.connects(window) {
        window.bottom = window.bottom.saturating_sub(1);
        window.top = (window.top + 1).min(terrain.level_count() - 1);
    }
    window
}

/// Raises the bottom of a working window as far as it will go. Each rise restarts the flood, while
/// lowering resumes it, so this leaps until it overshoots and then comes back level by level.
fn tighten_bottom(flood: &mut Flood, mut window: Window, highest_bottom: usize) -> Window {
    let mut leap = 1;
    while window.bottom < highest_bottom {
        let target = (window.bottom + leap).min(highest_bottom);
        let mut raised =
            (window.bottom + 1..=target).rev().map(|bottom| Window { bottom, ..window });
        window = raised.find(|&raised| flood.connects(raised)).unwrap_or(window);
        if window.bottom < target {
            break;
        }
        leap *= 16;
    }
    window
}
