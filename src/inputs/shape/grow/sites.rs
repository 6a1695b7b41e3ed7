//! Where each field lies in a layout.

use crate::inputs::shape::layout::{Field, Item, Length, Part};

#[derive(Clone, Default)]
pub struct Site {
    /// The rows and the list that repeat it within one test case, outermost first.
    pub repeats: Vec<Repeat>,
    /// The single values on its line, which may include it.
    pub line: Vec<Field>,
    pub is_in_list: bool,
    pub is_in_command: bool,
}

#[derive(Clone)]
pub struct Repeat {
    pub length: Length,
    /// The first field of what is repeated. It keeps the size of a repeat that nothing counts.
    pub first: Field,
}

impl Site {
    pub fn is_single(&self) -> bool {
        self.repeats.is_empty()
    }

    /// Whether `count` says how often it is repeated.
    pub fn is_counted_by(&self, count: Field) -> bool {
        self.repeats.iter().any(|it| it.length.field() == Some(count))
    }

    /// The count of which it has one fewer, as a tree has edges.
    pub fn one_fewer_than(&self) -> Option<Field> {
        match self.repeats[..] {
            [Repeat { length: Length::CountLessOne(count), .. }]
            | [Repeat { length: Length::Scaled { count, times: 1, more: -1 }, .. }] => Some(count),
            _ => None,
        }
    }
}

/// By field. With `has_cases`, the last part's rows are test cases.
pub fn of(parts: &[Part], has_cases: bool) -> Vec<Site> {
    let mut sites = vec![Site::default(); parts.iter().flat_map(Part::fields).count()];
    for part in parts {
        match part {
            Part::Rows(_, body) if has_cases => {
                body.iter().for_each(|part| place(part, &[], &mut sites));
            }
            _ => place(part, &[], &mut sites),
        }
    }
    sites
}

fn place(part: &Part, repeats: &[Repeat], sites: &mut [Site]) {
    let within = |length: &Length, first: Field| {
        [repeats, &[Repeat { length: length.clone(), first }]].concat()
    };
    let on =
        |line: &[Field]| Site { repeats: repeats.into(), line: line.into(), ..Site::default() };
    match part {
        Part::Line(items) => {
            let single = |item: &Item| if let Item::One(it) = item { Some(*it) } else { None };
            let line: Vec<_> = items.iter().filter_map(single).collect();
            for item in items {
                match item {
                    Item::One(field) => sites[*field] = on(&line),
                    Item::List(length, field) => {
                        let repeats = within(length, *field);
                        sites[*field] = Site { repeats, is_in_list: true, ..on(&line) };
                    }
                }
            }
        }
        Part::Text(field) => sites[*field] = on(&[*field]),
        Part::Command(forms) => {
            for (_, line) in forms {
                line.iter().for_each(|&it| sites[it] = Site { is_in_command: true, ..on(line) });
            }
        }
        Part::Rows(length, body) => {
            let repeats = within(length, part.fields().first().copied().unwrap_or(0));
            body.iter().for_each(|part| place(part, &repeats, sites));
        }
    }
}

/// Numbers the fields in order again, after some part has gained or lost a few.
pub fn renumber(parts: &mut [Part]) {
    fn visit(part: &mut Part, old: &mut Vec<Field>) {
        let count = |length: &mut Length, old: &[Field]| {
            if let Length::Count(count)
            | Length::CountLessOne(count)
            | Length::Scaled { count, .. } = length
            {
                *count = old.iter().position(|it| it == count).unwrap_or(0);
            }
        };
        let next = |field: &mut Field, old: &mut Vec<Field>| {
            old.push(*field);
            *field = old.len() - 1;
        };
        match part {
            Part::Line(items) => {
                for item in items {
                    if let Item::List(length, _) = item {
                        count(length, old);
                    }
                    let (Item::One(field) | Item::List(_, field)) = item;
                    next(field, old);
                }
            }
            Part::Text(field) => next(field, old),
            Part::Command(forms) => {
                forms.iter_mut().flat_map(|(_, fields)| fields).for_each(|it| next(it, old));
            }
            Part::Rows(length, body) => {
                count(length, old);
                body.iter_mut().for_each(|part| visit(part, old));
            }
        }
    }
    let mut old = Vec::new();
    parts.iter_mut().for_each(|part| visit(part, &mut old));
}
