//! How likely a reading of the samples is, beyond how simple its layout is.
//!
//! Small samples are full of small numbers, so many things match a count by chance. These are the
//! habits by which statements lay out their input.

use std::collections::BTreeSet;

use super::Plan;
use super::roles::Role;
use super::sites::Site;
use crate::inputs::shape::layout::{Field, Length, Part};

/// For a graph, and for words whose length is stated.
const BONUS: isize = 3;
/// A row of so few values has that many in any input, unless the samples show otherwise.
const WIDEST_RECORD: usize = 4;
const CHANCE_MATCH: isize = 3;

impl Plan {
    /// What to add to its layout's cost. `None` if it only cuts the first row off a simpler reading.
    pub(super) fn oddity(&self) -> Option<isize> {
        let parts = match self.parts.last() {
            Some(Part::Rows(_, body)) if self.cases.is_some() => body,
            _ => &self.parts,
        };
        let has_tree = self.roles.iter().any(|it| matches!(it, Role::End(it) if it.is_tree));
        if !has_tree && parts.windows(2).any(|pair| self.is_first_row(&pair[0], &pair[1])) {
            return None;
        }
        let header = parts.first().map(Part::fields).unwrap_or_default();
        let footer = parts.last().map(Part::fields).unwrap_or_default();
        let fields = || self.roles.iter().zip(&self.sites).enumerate();
        let is_size = |field: &Field| matches!(self.roles[*field], Role::Size);
        let is_stray = |(field, (_, site)): &(Field, (&Role, &Site))| {
            site.is_single()
                && site.line.len() > 1
                && !header.contains(field)
                && !footer.contains(field)
        };
        let is_inner_count = |it: &&Length| it.field().is_some_and(|count| !is_size(&count));
        let mut counts: Vec<_> = (fields().map(|(_, (_, site))| site.repeats.first()))
            .filter_map(|repeat| repeat?.length.field())
            .collect();
        counts.dedup();
        let habits_broken = [
            !header.first().is_some_and(is_size),
            !counts.is_sorted(),
            self.lengths().any(|it| is_inner_count(&it)),
            fields().any(|(field, _)| matches!(self.table(field), Some([rows, columns]) if columns < rows)),
            // As when one of two equal numbers is taken for both a table's height and its width.
            fields().any(|(field, _)| {
                matches!(self.table(field), Some([rows, columns]) if rows == columns && header.len() > 1 && rows > header[0])
            }),
        ];
        let has_graph = self.roles.iter().any(|it| matches!(it, Role::End(_)));
        let has_measure =
            self.roles.iter().any(|it| matches!(it, Role::Letters(it) if it.length.is_some()));
        // As when records of three lines are read as `n` lines and then `2n`.
        let is_doubled = |it: &Length| matches!(it, Length::Scaled { times: 2, count, .. } if self.lengths().filter(|it| it.field() == Some(*count)).count() > 1);
        let strays = fields().filter(is_stray).count();
        let broken = habits_broken.into_iter().filter(|&it| it).count();
        let sizes = (0..self.roles.len())
            .filter(|it| is_size(it) && (header.contains(it) || self.sites[*it].line.len() == 1));
        let chance = self.lengths().filter(|it| is_doubled(it)).count()
            + fields().filter(|(field, _)| self.has_chance_width(*field, &header)).count();
        Some(
            (strays + broken + self.weak_commands(parts)) as isize + CHANCE_MATCH * chance as isize
                - sizes.count() as isize
                - BONUS * (isize::from(has_graph) + isize::from(has_measure)),
        )
    }

    /// Any lines that start with small numbers can be read as commands, each of a type of its own.
    fn weak_commands(&self, parts: &[Part]) -> usize {
        let of_part = |part: &Part| match part {
            Part::Rows(_, body) => self.weak_commands(body),
            Part::Command(forms) if forms.iter().any(|it| it.1.len() != forms[0].1.len()) => {
                let numbered = || forms.iter().filter(|(word, _)| word.parse::<u64>().is_ok());
                let rare = numbered()
                    .filter(|(word, _)| self.commands.iter().filter(|it| *it == word).count() <= 1);
                // A lone number is more likely to be the count of what follows.
                let rare = rare.map(|(_, fields)| if fields.is_empty() { 4 } else { 2 });
                numbered().count().saturating_sub(2) + rare.sum::<usize>()
            }
            _ => 0,
        };
        parts.iter().map(of_part).sum()
    }

    /// The counts of the rows and the columns, if the field fills a table or a map.
    fn table(&self, field: Field) -> Option<[Field; 2]> {
        let repeats = &self.sites[field].repeats;
        let columns = match &self.roles[field] {
            Role::Letters(letters) => letters.length,
            _ => repeats.get(1)?.length.field(),
        };
        Some([repeats.first()?.length.field()?, columns?])
    }

    /// Whether a table's width is as likely to be fixed as to be stated.
    fn has_chance_width(&self, field: Field, header: &[Field]) -> bool {
        let Some([rows, columns]) = self.table(field).filter(|_| self.sites[field].is_in_list)
        else {
            return false;
        };
        let widths =
            BTreeSet::from_iter(self.texts[columns].iter().map(|it| it.parse().unwrap_or(0usize)));
        let is_usual = header.starts_with(&[rows, columns]) || rows == columns && header == [rows];
        let is_plain =
            self.sites[field].repeats.iter().all(|it| matches!(it.length, Length::Count(_)));
        widths.len() == 1
            && (!is_plain || !is_usual && widths.iter().all(|&it| it <= WIDEST_RECORD))
    }

    fn is_first_row(&self, line: &Part, rows: &Part) -> bool {
        let Part::Rows(Length::CountLessOne(count) | Length::Scaled { count, more: -1, .. }, body) =
            rows
        else {
            return false;
        };
        let (fields, is_line) = (line.fields(), matches!(line, Part::Line(_) | Part::Text(_)));
        let is_as_wide =
            matches!(body[..], [Part::Command(_)]) || fields.len() == rows.fields().len();
        is_line
            && is_as_wide
            && !fields.contains(count)
            && fields.iter().all(|&it| self.sites[it].is_single())
    }
}
