//! How an input's values are laid out in lines, and reading an input by that.

use super::numbers;

/// One place in a layout. All the values of a list, or of a column, are in the same field.
pub type Field = usize;

#[derive(Clone, Debug, PartialEq)]
pub enum Part {
    Line(Vec<Item>),
    /// A whole line, spaces included.
    Text(Field),
    /// A line whose first word decides what follows it.
    Command(Vec<(String, Vec<Field>)>),
    Rows(Length, Vec<Part>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Item {
    One(Field),
    List(Length, Field),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Length {
    /// An earlier value says how many.
    Count(Field),
    /// One fewer than an earlier value says, as with the edges of a tree.
    CountLessOne(Field),
    /// A multiple of an earlier value, and then so many more or fewer.
    Scaled {
        count: Field,
        times: usize,
        more: isize,
    },
    Fixed(usize),
    /// To the end of the line, or of the input.
    Free,
    /// Up to this token or line, which closes it.
    Until(String),
}

pub struct Line<'a> {
    pub text: &'a str,
    pub tokens: Vec<&'a str>,
}

#[derive(Clone, Copy)]
pub struct Value<'a> {
    pub field: Field,
    pub text: &'a str,
    /// Its position in the innermost list or rows, if it is in one.
    pub position: Option<usize>,
}

/// A place in an input.
#[derive(Clone)]
pub struct Cursor<'l, 'a> {
    pub rest: &'l [Line<'a>],
    /// By field, the last value that was read, if that could count something.
    counts: Vec<Option<usize>>,
    row: Option<usize>,
    /// If set, it gathers the first word of each command.
    pub commands: Option<Vec<&'a str>>,
}

impl<'a> Line<'a> {
    /// Without the empty lines at the end.
    pub fn all(text: &'a str) -> Vec<Self> {
        let lines = text.trim_end_matches('\n').lines();
        lines.map(|text| Self { text, tokens: text.split_whitespace().collect() }).collect()
    }

    pub fn has_words(&self) -> bool {
        self.tokens.iter().any(|token| numbers::read(token).is_none())
    }
}

impl Length {
    pub fn field(&self) -> Option<Field> {
        match self {
            Self::Count(count) | Self::CountLessOne(count) | Self::Scaled { count, .. } => {
                Some(*count)
            }
            Self::Fixed(_) | Self::Free | Self::Until(_) => None,
        }
    }

    /// How many things it stands for, given the value of each field. `None` if no number says.
    pub fn stated(&self, value_of: &dyn Fn(Field) -> Option<usize>) -> Option<usize> {
        match *self {
            Self::Count(field) => value_of(field),
            Self::CountLessOne(field) => value_of(field)?.checked_sub(1),
            Self::Scaled { count, times, more } => {
                value_of(count)?.checked_mul(times)?.checked_add_signed(more)
            }
            Self::Fixed(count) => Some(count),
            Self::Free | Self::Until(_) => None,
        }
    }
}

impl Part {
    /// Each of its fields, in order.
    pub fn fields(&self) -> Vec<Field> {
        match self {
            Self::Line(items) => {
                items.iter().map(|(Item::One(it) | Item::List(_, it))| *it).collect()
            }
            Self::Text(field) => vec![*field],
            Self::Command(forms) => forms.iter().flat_map(|(_, fields)| fields.clone()).collect(),
            Self::Rows(_, body) => body.iter().flat_map(Self::fields).collect(),
        }
    }

    /// Those of its lists and rows, at any depth.
    pub fn lengths(&self) -> Vec<&Length> {
        match self {
            Self::Line(items) => (items.iter())
                .filter_map(|item| if let Item::List(it, _) = item { Some(it) } else { None })
                .collect(),
            Self::Text(_) | Self::Command(_) => Vec::new(),
            Self::Rows(length, body) => {
                body.iter().flat_map(Self::lengths).chain([length]).collect()
            }
        }
    }
}

impl<'l, 'a> Cursor<'l, 'a> {
    pub fn new(lines: &'l [Line<'a>]) -> Self {
        Self { rest: lines, counts: Vec::new(), row: None, commands: None }
    }

    pub fn count(&self, field: Field) -> Option<usize> {
        *self.counts.get(field)?
    }

    /// `None` if the input does not go on with `part`.
    pub fn read(&mut self, part: &Part, values: &mut Vec<Value<'a>>) -> Option<()> {
        match part {
            Part::Line(items) => {
                // An empty list at the very end leaves no line.
                let mut tokens = self.rest.split_off_first().map_or(&[][..], |line| &line.tokens);
                for item in items {
                    self.read_item(item, &mut tokens, values)?;
                }
                tokens.is_empty().then_some(())
            }
            Part::Text(field) => {
                let text = self.rest.split_off_first()?.text;
                values.push(Value { field: *field, text, position: self.row });
                Some(())
            }
            Part::Command(forms) => {
                let (word, tokens) = self.rest.split_off_first()?.tokens.split_first()?;
                let (_, fields) = forms.iter().find(|(known, _)| known == word)?;
                self.commands.iter_mut().for_each(|all| all.push(word));
                let read = fields.iter().zip(tokens);
                values.extend(read.map(|(&field, text)| Value { field, text, position: None }));
                (fields.len() == tokens.len()).then_some(())
            }
            Part::Rows(length, body) => self.read_rows(length, body, values),
        }
    }

    fn read_item(
        &mut self,
        item: &Item,
        tokens: &mut &[&'a str],
        values: &mut Vec<Value<'a>>,
    ) -> Option<()> {
        match item {
            &Item::One(field) => {
                let text = *tokens.split_off_first()?;
                self.counts.resize(self.counts.len().max(field + 1), None);
                self.counts[field] = numbers::read(text).and_then(|_| text.parse().ok());
                values.push(Value { field, text, position: self.row });
            }
            Item::List(length, field) => {
                let listed = tokens.split_off(..self.measure(length, tokens.iter().copied())?)?;
                let value = |(at, text): (usize, &&'a str)| Value {
                    field: *field,
                    text,
                    position: Some(at),
                };
                values.extend(listed.iter().enumerate().map(value));
                if matches!(length, Length::Until(_)) {
                    tokens.split_off_first();
                }
            }
        }
        Some(())
    }

    fn read_rows(
        &mut self,
        length: &Length,
        body: &[Part],
        values: &mut Vec<Value<'a>>,
    ) -> Option<()> {
        let outer = self.row;
        for row in 0.. {
            let is_over = match length {
                Length::Free => self.rest.is_empty(),
                Length::Until(closing) => self.rest.first()?.text == closing,
                _ => row == self.measure(length, std::iter::empty())?,
            };
            if is_over {
                break;
            }
            self.rest.first()?;
            self.row = Some(row);
            body.iter().try_for_each(|part| self.read(part, values))?;
        }
        if matches!(length, Length::Until(_)) {
            self.rest.split_off_first();
        }
        self.row = outer;
        Some(())
    }

    /// How many of the things that are `left` it takes.
    pub fn measure<'t>(
        &self,
        length: &Length,
        mut left: impl Iterator<Item = &'t str>,
    ) -> Option<usize> {
        match length {
            Length::Free => Some(left.count()),
            Length::Until(closing) => left.position(|it| it == closing),
            stated => stated.stated(&|field| self.count(field)),
        }
    }
}
