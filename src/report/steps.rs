//! How a grade came about, in the words that every report uses.

use crate::base::text::count;
use crate::base::units::decimal;
use crate::class::gradebook::{Cell, Decided, Hold, Lateness, Row, rounded};

const PLACES: i32 = 2;

/// Points with at most two decimals, which reach `maximum` only if they really do.
pub fn shown(points: f64, maximum: f64) -> String {
    rounded(points, maximum, PLACES).to_string()
}

/// A change in points, with its sign.
pub fn signed(points: f64) -> String {
    format!("{}{}", if points > 0.0 { "+" } else { "" }, decimal(points, PLACES))
}

/// Such as `judged 18`, `2 days late: -3.6 (20%)` and `adjusted by +1`. Empty where the grade is
/// simply the judged score.
pub fn of_cell(cell: &Cell) -> Vec<String> {
    let maximum = cell.result.max_score;
    let late = cell.penalty.map(|penalty| {
        let (points, percent) = (signed(-penalty.points), decimal(penalty.percent, PLACES));
        format!("{}: {points} ({percent}%)", lateness(cell.lateness))
    });
    let hold = cell.hold.map(|hold| match hold {
        Hold::LatenessUnknown => "the deduction for lateness is still to be decided",
        Hold::LateCost => "late, so the teacher gives the grade",
        Hold::Clash => "the markers have yet to agree",
        Hold::AttemptChanged => "another attempt is still to be judged",
        Hold::FileChanged => "another file is still to be judged",
    });
    let later = late.into_iter().chain(hold.map(String::from));
    let later: Vec<_> = later.chain(of_decisions(&cell.decided, maximum)).collect();
    let judged = cell.result.score.filter(|_| !later.is_empty());
    judged
        .map(|score| format!("judged {}", shown(score, maximum)))
        .into_iter()
        .chain(later)
        .collect()
}

/// What was done to the sum of a row's grades. Empty where the total is simply that sum.
pub fn of_total(row: &Row) -> Vec<String> {
    of_decisions(&row.decided, row.max_total)
}

/// Each grade's steps on one line, after its name.
pub fn of_row(row: &Row) -> Vec<String> {
    let cells = row.cells.iter().map(|cell| (cell.result.problem.as_str(), of_cell(cell)));
    let manual = row.manual.iter().map(|cell| match (cell.grade, cell.decided.adjust) {
        (None, _) => (cell.name, vec!["not filled in".to_owned()]),
        (_, None) => (cell.name, Vec::new()),
        (_, Some(_)) => (cell.name, of_decisions(&cell.decided, cell.worth)),
    });
    let all = cells.chain(manual).chain([("total", of_total(row))]);
    let altered = all.filter(|(_, steps)| !steps.is_empty());
    altered.map(|(name, steps)| format!("{name}: {}", steps.join(", "))).collect()
}

/// A row's judged score, its change for lateness, its other changes, and its total. A change of
/// nothing is empty, and what is not known is `?`.
pub fn figures(row: &Row) -> [String; 4] {
    let points = |points: Option<f64>, best| points.map_or("?".to_owned(), |it| shown(it, best));
    let change = |points: Option<f64>| match points {
        None => "?".to_owned(),
        Some(0.0) => String::new(),
        Some(points) => signed(points),
    };
    [
        points(row.judged(), row.best_judged()),
        change(row.penalty().map(|points| -points)),
        change(row.adjusted().or((!row.has_decided_points()).then_some(0.0))),
        points(row.total, row.max_total),
    ]
}

/// The teacher's comments, each after the name of the grade that it is about.
pub fn comments(row: &Row) -> Vec<String> {
    let each = row.decisions().flat_map(|(name, decided)| {
        let about = name.map(|name| format!("{name}: ")).unwrap_or_default();
        decided.comments.iter().map(move |comment| format!("{about}{comment}"))
    });
    each.collect()
}

pub fn lateness(lateness: Lateness) -> String {
    match lateness {
        Lateness::OnTime => "on time".to_owned(),
        Lateness::Days(days) => format!("{} late", count(days as usize, "day")),
        Lateness::PastCutoff(days) => {
            format!("{} late, past the cutoff", count(days as usize, "day"))
        }
        Lateness::ByUnknownAmount => "late".to_owned(),
        Lateness::Undecidable(_) => "perhaps late".to_owned(),
    }
}

fn of_decisions(decided: &Decided, maximum: f64) -> Vec<String> {
    let set = decided.score.map(|score| format!("set to {} by the teacher", shown(score, maximum)));
    let adjusted = decided.adjust.map(|points| format!("adjusted by {}", signed(points)));
    set.into_iter().chain(adjusted).collect()
}
