//! Slow, plain solutions that share no code with the real ones.

/// The answer to a valid input of either grid problem, by flooding cell by cell.
pub fn narrowest_window(input: &str) -> u32 {
    let words: Vec<&str> = input.split_whitespace().collect();
    let side: usize = words[0].parse().unwrap();
    let (map, heights) = words[1..].split_at(words.len() - 1 - side * side);
    let heights: Vec<u32> = heights.iter().map(|word| word.parse().unwrap()).collect();
    let is_postman = !map.is_empty();
    let required: Vec<usize> = if is_postman {
        map.concat().match_indices(['P', 'K']).map(|(cell, _)| cell).collect()
    } else {
        vec![0, side * side - 1]
    };

    let connects = |low: u32, high: u32| {
        let mut seen = vec![false; side * side];
        let mut stack = vec![required[0]];
        while let Some(cell) = stack.pop() {
            if seen[cell] || heights[cell] < low || heights[cell] > high {
                continue;
            }
            seen[cell] = true;
            let (row, column) = (cell / side, cell % side);
            for next_row in row.saturating_sub(1)..side.min(row + 2) {
                for next_column in column.saturating_sub(1)..side.min(column + 2) {
                    if is_postman || next_row == row || next_column == column {
                        stack.push(next_row * side + next_column);
                    }
                }
            }
        }
        required.iter().all(|&cell| seen[cell])
    };

    let mut levels = heights.clone();
    levels.sort_unstable();
    levels.dedup();
    let least_width = |&low: &u32| {
        let top = levels.partition_point(|&high| !connects(low, high));
        levels.get(top).map(|high| high - low)
    };
    levels.iter().filter_map(least_width).min().unwrap()
}

/// The campus answers for 1, 2, 3, ... steps, one step at a time.
pub fn closed_walks() -> impl Iterator<Item = u64> {
    const NEIGHBOURS: [&[usize]; 8] = [
        &[1, 2],
        &[0, 2, 3],
        &[0, 1, 3, 4],
        &[1, 2, 4, 5],
        &[2, 3, 5, 7],
        &[3, 4, 6],
        &[5, 7],
        &[4, 6],
    ];
    let mut walks = [1, 0, 0, 0, 0, 0, 0, 0];
    std::iter::repeat_with(move || {
        walks = NEIGHBOURS
            .map(|near| near.iter().map(|&from| walks[from]).sum::<u64>() % 1_000_000_007);
        walks[0]
    })
}
