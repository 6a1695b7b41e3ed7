//! Searches for the simplest layout by which all of the examples can be read.

mod rivals;

use std::collections::{BTreeMap, BTreeSet};

use super::layout::{Cursor, Field, Item, Length, Line, Part, Value};
use super::numbers;
use crate::base::order::Order;
pub use rivals::rival_layouts;
use rivals::{is_record_or_case, oddity, thin_out, weak_lengths, weak_lists};

/// In values read. The best layout so far is taken when they run out.
const MOST_STEPS: usize = 20_000_000;
const MOST_FIELDS: usize = 64;
const MOST_PARTS_IN_A_ROW: usize = 3;
const MOST_BODIES: usize = 12;
const DEEPEST_ROWS: usize = 2;
/// A count lies among the last few single values before what it counts.
const COUNTS_TRIED: usize = 5;
const MOST_VALUES_BEFORE_A_LIST: usize = 3;
/// More things than this, alike and in a row, are a list even if nothing counts them.
const MOST_SINGLE_VALUES: usize = 6;
const MOST_COMMANDS: usize = 12;
/// With one example, only these are taken to close a list.
const USUAL_CLOSINGS: [&str; 6] = ["0", "-1", "end", "END", "quit", "exit"];

/// What each guess adds to a layout's cost. The less that it says about an input, the more it costs.
mod cost {
    pub const LINE: usize = 2;
    pub const ITEM: usize = 1;
    pub const COUNTED_ROWS: usize = 1;
    pub const FIXED_LENGTH: usize = 2;
    pub const FREE_LIST: usize = 8;
    pub const FREE_ROWS: usize = 20;
    pub const COMMAND: usize = 4;
    pub const TEXT: usize = 5;
    /// Numbers and words in one field, or spacing that a line of tokens would lose.
    pub const MISFIT: usize = 9;
    /// A count that may match by chance, or a length that is only worked out from a count.
    pub const WEAK_COUNT: usize = 3;
    /// How much more than the best layout a rival may cost.
    pub const RIVAL: usize = 9;
    /// Where none costs this little, it is worth the time to look for long test cases.
    pub const PLAIN_LAYOUT: usize = 18;
}

#[derive(Clone)]
struct State<'l, 'a> {
    cursors: Vec<Cursor<'l, 'a>>,
    parts: Vec<Part>,
    /// The single values that could count what comes next.
    singles: Vec<Field>,
    /// The first field of the outermost rows.
    first_own: Field,
    next_field: Field,
    cost: usize,
}

struct Search {
    steps_left: usize,
    /// Weak guesses are made too, since the caller will put each layout to the test.
    is_bold: bool,
    parts_in_a_case: usize,
    best: Option<(usize, Vec<Part>)>,
}

/// With its cost.
pub fn layout(examples: &[Vec<Line>]) -> Option<(usize, Vec<Part>)> {
    let mut search =
        Search { steps_left: MOST_STEPS, is_bold: false, parts_in_a_case: 0, best: None };
    search.complete(State::at_start(examples));
    search.best
}

impl<'l, 'a> State<'l, 'a> {
    fn at_start(examples: &'l [Vec<Line<'a>>]) -> Self {
        let cursors = examples.iter().map(|lines| Cursor::new(lines)).collect();
        Self {
            cursors,
            parts: Vec::new(),
            singles: Vec::new(),
            first_own: 0,
            next_field: 0,
            cost: 0,
        }
    }
}

impl Search {
    fn complete(&mut self, state: State) {
        if self.best.as_ref().is_some_and(|(best, _)| *best <= state.cost) {
            return;
        }
        if state.cursors.iter().all(|cursor| cursor.rest.is_empty()) {
            self.best = Some((state.cost, state.parts));
            return;
        }
        for next in self.successors(&state, 0, None) {
            self.complete(next);
        }
    }

    /// The states after one more part, cheapest first. Inside rows, `lines` are all of their lines.
    fn successors<'l, 'a>(
        &mut self,
        state: &State<'l, 'a>,
        depth: usize,
        lines: Option<&[&Line]>,
    ) -> Vec<State<'l, 'a>> {
        let current: Vec<_> = state.cursors.iter().filter_map(|it| it.rest.first()).collect();
        if current.is_empty() || state.next_field > MOST_FIELDS || self.steps_left == 0 {
            return Vec::new();
        }
        let mut guesses = one_line(state, &current, depth > 0);
        if self.is_bold {
            guesses.iter_mut().for_each(|(part, cost)| *cost += oddity(part, state, depth > 0));
            guesses.extend(weak_lists(state, depth > 0));
        }
        let is_bold = self.is_bold && depth > 0;
        guesses.extend(command(state.next_field, lines.unwrap_or(&current), is_bold));
        if depth < DEEPEST_ROWS {
            guesses.extend(self.rows(state, depth));
        }
        let mut next: Vec<_> = guesses
            .into_iter()
            .filter_map(|(part, cost)| self.advance(state, part, cost))
            .collect();
        next.order_by_key(|state| state.cost);
        next
    }

    fn advance<'l, 'a>(
        &mut self,
        state: &State<'l, 'a>,
        part: Part,
        cost: usize,
    ) -> Option<State<'l, 'a>> {
        let (mut next, mut values) = (state.clone(), Vec::new());
        let is_read =
            next.cursors.iter_mut().all(|cursor| cursor.read(&part, &mut values).is_some());
        self.steps_left = self.steps_left.saturating_sub(values.len() + 10 * next.cursors.len());
        let has_moved =
            || state.cursors.iter().zip(&next.cursors).any(|(a, b)| a.rest.len() > b.rest.len());
        if !is_read || !has_moved() {
            return None;
        }
        next.cost += cost + cost::MISFIT * mixed_fields(&values);
        next.next_field += part.fields().len();
        if let Part::Line(items) = &part {
            let single = |item: &Item| if let Item::One(it) = item { Some(*it) } else { None };
            next.singles.extend(items.iter().filter_map(single));
        }
        next.parts.push(part);
        Some(next)
    }

    fn rows(&mut self, state: &State, depth: usize) -> Vec<(Part, usize)> {
        let counts = believable_counts(state, depth > 0);
        let mut lengths: Vec<_> = (counts.iter())
            .flat_map(|&field| [(Length::Count(field), 0), (Length::CountLessOne(field), 2)])
            .map(|(length, extra)| (length, cost::COUNTED_ROWS + extra))
            .collect();
        if self.is_bold {
            let weak = weak_lengths(state, depth > 0).into_iter();
            lengths.extend(weak.map(|it| (it, cost::COUNTED_ROWS + cost::WEAK_COUNT)));
        }
        if depth == 0 {
            let fixed = if self.is_bold { cost::FREE_ROWS / 2 } else { cost::FIXED_LENGTH };
            let left = state.cursors[0].rest.len();
            lengths.extend((left > MOST_SINGLE_VALUES).then_some((Length::Fixed(left), fixed)));
            let last = state.cursors.iter().map(|it| it.rest.last().map(|line| line.text));
            lengths.extend(closing(last).map(|it| (it, cost::FREE_ROWS - 1)));
            lengths.push((Length::Free, cost::FREE_ROWS));
        }
        // Two lists of the same length are more common than one of two-line records.
        let is_bold = self.is_bold;
        let extra = move |body: &State| 2 * usize::from(is_bold && body.parts.len() > 1);
        let mut guesses = Vec::new();
        for (length, cost) in lengths {
            let spans = state.cursors.iter().map(|cursor| {
                let rows = cursor.measure(&length, cursor.rest.iter().map(|line| line.text))?;
                Some((cursor.clone(), cursor.rest.get(..rows)?))
            });
            let Some(mut spans) = spans.collect::<Option<Vec<_>>>() else { continue };
            spans.retain(|(_, lines)| !lines.is_empty());
            let lines: Vec<_> = spans.iter().flat_map(|(_, lines)| *lines).collect();
            let cursors = spans.into_iter().map(|(cursor, _)| cursor).collect();
            // A row is guessed from the first one. Reading them all then weeds out what does not fit.
            let first_own = if state.first_own > 0 { state.first_own } else { state.next_field };
            let parts = Vec::new();
            let mut bodies = vec![State { cursors, parts, cost, first_own, ..state.clone() }];
            // Test cases are all of the input.
            let may_be_cases = self.is_bold && depth == 0 && state.next_field <= 1;
            let most_parts = match length {
                Length::Count(_) if may_be_cases && state.next_field == 1 => self.parts_in_a_case,
                Length::Until(_) if may_be_cases && state.next_field == 0 => self.parts_in_a_case,
                Length::Count(_) if self.is_bold => 2,
                Length::Count(_) | Length::CountLessOne(_) if !self.is_bold => MOST_PARTS_IN_A_ROW,
                _ => 1,
            };
            let depth = if self.is_bold && most_parts < self.parts_in_a_case {
                DEEPEST_ROWS
            } else {
                depth + 1
            };
            for _ in 0..most_parts {
                bodies =
                    bodies.iter().flat_map(|it| self.successors(it, depth, Some(&lines))).collect();
                bodies.retain(|body| is_telling(&length, &body.parts));
                bodies.retain(|body| !self.is_bold || is_record_or_case(body));
                bodies.order_by_key(|body| body.cost);
                match self.is_bold {
                    true => thin_out(&mut bodies),
                    false => bodies.truncate(MOST_BODIES),
                }
                let rows = |it: &State| Part::Rows(length.clone(), it.parts.clone());
                guesses.extend(bodies.iter().map(|it| (rows(it), it.cost + extra(it))));
                let reads_all = |it: &State| {
                    let is_read = |cursor: &Cursor| {
                        let mut cursor = cursor.clone();
                        cursor.read(&rows(it), &mut Vec::new()).is_some() && cursor.rest.is_empty()
                    };
                    !rows(it).lengths().contains(&&Length::Free)
                        && state.cursors.iter().all(is_read)
                };
                if self.is_bold && bodies.iter().any(reads_all) {
                    break;
                }
            }
        }
        guesses
    }
}

/// Any table of numbers can be read as free rows of free lists, which would lose its counts.
fn is_telling(length: &Length, body: &[Part]) -> bool {
    match (length, body) {
        (Length::CountLessOne(_), [Part::Line(items)]) => {
            matches!(items[..], [Item::One(_), Item::One(_), ..])
        }
        // Anything more would take in the line before the rows, or the one after them.
        (Length::Scaled { times: 1, .. }, [part]) => {
            part.fields().len() == 1 && matches!(part, Part::Line(_))
        }
        (Length::CountLessOne(_), _) | (_, [Part::Rows(..), ..]) => false,
        (Length::Free | Length::Fixed(_), [part]) => !part.lengths().contains(&&Length::Free),
        _ => true,
    }
}

/// A small number that is the same in every test matches the length of something by chance.
fn believable_counts(state: &State, is_in_rows: bool) -> Vec<Field> {
    let is_believable = |&field: &Field| {
        let counts: Option<Vec<_>> = state.cursors.iter().map(|it| it.count(field)).collect();
        counts.is_some_and(|counts| is_in_rows || is_evidence(&counts))
    };
    state.singles.iter().rev().take(COUNTS_TRIED).copied().filter(is_believable).collect()
}

pub fn is_evidence(counts: &[usize]) -> bool {
    counts.iter().any(|&count| count != counts[0] || count >= 3 || counts == [2])
}

fn closing<'a>(mut last: impl ExactSizeIterator<Item = Option<&'a str>>) -> Option<Length> {
    let is_alone = last.len() == 1;
    let first = last.next()??;
    let is_closing =
        last.all(|it| it == Some(first)) && (!is_alone || USUAL_CLOSINGS.contains(&first));
    is_closing.then(|| Length::Until(first.to_owned()))
}

fn one_line(state: &State, lines: &[&Line], is_in_rows: bool) -> Vec<(Part, usize)> {
    let (first, width) = (state.next_field, lines[0].tokens.len());
    let has_words = lines.iter().any(|line| line.has_words());
    let loses_spaces = lines.iter().any(|it| it.has_words() && it.text != it.tokens.join(" "));
    let line = |singles: usize, list: Option<(Length, usize)>| {
        let extra = list.as_ref().map_or(0, |(_, cost)| *cost);
        let list = list.map(|(length, _)| Item::List(length, first + singles));
        let items: Vec<_> = (first..first + singles).map(Item::One).chain(list).collect();
        let misfit = if loses_spaces { cost::MISFIT } else { 0 };
        (Part::Line(items.clone()), cost::LINE + cost::ITEM * items.len() + extra + misfit)
    };
    let mut guesses = vec![match width {
        ..=MOST_SINGLE_VALUES => line(width, None),
        _ => line(0, Some((Length::Fixed(width), cost::FIXED_LENGTH + cost::ITEM * 2))),
    }];
    for singles in 0..=MOST_VALUES_BEFORE_A_LIST.min(width) {
        let counts_own_line = |at: &usize| {
            let counts = lines.iter().map(|line| line.tokens.get(*at)?.parse().ok());
            counts.collect::<Option<Vec<_>>>().is_some_and(|it| is_in_rows || is_evidence(&it))
        };
        let own = (0..singles).filter(counts_own_line).map(|at| first + at);
        let counts = own.chain(believable_counts(state, is_in_rows));
        // On a tie with single values, which come first, these must win.
        guesses.splice(..0, counts.map(|field| line(singles, Some((Length::Count(field), 0)))));
    }
    // A line may be a name, and then any number of marks.
    let words_only_lead =
        |line: &&Line| line.tokens.iter().skip(1).all(|it| numbers::read(it).is_some());
    let is_list = !has_words
        || lines.iter().all(words_only_lead) && lines.iter().any(|it| it.tokens.len() > 1);
    if is_list {
        let singles = usize::from(has_words);
        let closed = closing(lines.iter().map(|line| line.tokens.last().copied()));
        guesses.extend(closed.map(|it| line(singles, Some((it, cost::FREE_LIST - 1)))));
        guesses.push(line(singles, Some((Length::Free, cost::FREE_LIST))));
    }
    if has_words || is_in_rows && width == 0 {
        let tokens = || lines.iter().flat_map(|line| &line.tokens);
        let is_prose =
            tokens().filter(|it| numbers::read(it).is_some()).count() * 8 <= tokens().count();
        guesses.push((Part::Text(first), cost::TEXT + if is_prose { 0 } else { cost::MISFIT }));
    }
    guesses
}

/// Lines of several widths, where the first word tells the width.
fn command(first_field: Field, lines: &[&Line], is_bold: bool) -> Option<(Part, usize)> {
    let mut widths = BTreeMap::new();
    for line in lines {
        let (word, rest) = line.tokens.split_first()?;
        let is_new_width = *widths.entry(*word).or_insert(rest.len()) != rest.len();
        if is_new_width || widths.len() > MOST_COMMANDS || rest.len() > MOST_SINGLE_VALUES {
            return None;
        }
    }
    let takes_numbers = |line: &&Line| {
        numbers::read(line.tokens[0]).is_none()
            && line.tokens[1..].iter().all(|it| numbers::read(it).is_some())
    };
    let are_types = are_types(&Vec::from_iter(widths.keys().copied()));
    let is_believable = lines.len() >= 2 * widths.len()
        || lines.iter().all(takes_numbers)
        || is_bold && are_types && (lines.len() > widths.len() || !lines[0].has_words());
    let is_mixed =
        BTreeSet::from_iter(widths.keys().map(|it| numbers::read(it).is_some())).len() > 1;
    let are_counts = widths.iter().all(|(word, width)| **word == width.to_string());
    let is_believable = is_believable && (!is_bold || are_types || !are_counts && !is_mixed);
    let mut fields = first_field..;
    let forms = widths
        .iter()
        .map(|(word, &width)| (word.to_string(), fields.by_ref().take(width).collect()));
    (is_believable && widths.values().min() < widths.values().max())
        .then(|| (Part::Command(forms.collect()), cost::COMMAND))
}

/// Whether these different first tokens look like the types of queries: a few words, or 1, 2 and 3.
pub fn are_types(sorted: &[&str]) -> bool {
    const NUMBERED: [&str; 7] = ["0", "1", "2", "3", "4", "5", "6"];
    sorted.len() > 1
        && sorted.len() < NUMBERED.len()
        && (sorted.iter().all(|it| numbers::read(it).is_none())
            || NUMBERED.starts_with(sorted)
            || NUMBERED[1..].starts_with(sorted))
}

/// How many fields hold both numbers and words.
fn mixed_fields(values: &[Value]) -> usize {
    let mut kinds = BTreeMap::<Field, [bool; 2]>::new();
    for value in values.iter().filter(|it| !it.text.is_empty()) {
        let is_number =
            numbers::read(value.text).is_some() || value.text.bytes().all(|it| it.is_ascii_digit());
        kinds.entry(value.field).or_default()[usize::from(is_number)] = true;
    }
    kinds.values().filter(|kinds| **kinds == [true; 2]).count()
}
