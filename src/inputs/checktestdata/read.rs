//! The commands that consume input.

use std::rc::Rc;

use super::bounds::Side;
use super::integer::Integer;
use super::machine::Machine;
use super::pattern::Pattern;
use super::real::{Notation, Real};
use super::syntax::{Expr, FloatForm, Number, Read, Style, Variable};
use super::tokens::leading_digits;
use super::value::{Value, quoted};
use super::{Error, Result};

/// A script can match whatever it has read, so there is no end to the patterns it may use.
const MOST_PATTERNS_KEPT: usize = 1000;

impl Machine<'_> {
    fn rest(&self) -> &[u8] {
        &self.input[self.at..]
    }

    pub fn read(&mut self, read: &Read) -> Result<()> {
        match read {
            Read::Space if self.skip_spare_blanks() => Ok(()),
            Read::Space => self.read_byte(b' ', "a space"),
            Read::Newline => {
                self.skip_spare_blanks();
                self.read_byte(b'\n', "the end of the line")?;
                self.skip_spare_blanks();
                Ok(())
            }
            Read::Eof if self.rest().is_empty() => Ok(()),
            Read::Eof => Err(self.expected("the end of the input")),
            Read::String(text) => {
                let text = self.evaluate(text)?;
                if !self.rest().starts_with(text.text()?) {
                    return Err(self.expected(&text.to_string()));
                }
                self.at += text.text()?.len();
                Ok(())
            }
            Read::Regex { pattern, target, field } => {
                self.read_match(pattern, target.as_ref(), *field)
            }
            Read::Number(number) => self.read_number(number),
        }
    }

    /// Skips blanks where the options allow any number of them, and says whether there were some.
    #[inline]
    pub fn skip_spare_blanks(&mut self) -> bool {
        if !self.options.whitespace_ok {
            return false;
        }
        let is_blank = |byte: &&u8| matches!(byte, b' ' | b'\t' | b'\x0b'..=b'\r');
        let blanks = self.rest().iter().take_while(is_blank).count();
        self.at += blanks;
        blanks > 0
    }

    fn read_byte(&mut self, byte: u8, name: &str) -> Result<()> {
        if self.input.get(self.at) != Some(&byte) {
            return Err(self.expected(name));
        }
        self.at += 1;
        Ok(())
    }

    #[cold]
    fn expected(&self, wanted: &str) -> Error {
        let found = match self.rest() {
            [] => "the end of the input".to_owned(),
            [b'\n', ..] if self.input[..self.at].last().is_none_or(|it| *it == b'\n') => {
                "an empty line".to_owned()
            }
            [b'\n', ..] => "the end of the line".to_owned(),
            [b' '] | [b' ', b'\n', ..] => "a space".to_owned(),
            rest => quoted(&rest[..memchr::memchr(b'\n', rest).unwrap_or(rest.len())]),
        };
        Error::rejected(format!("expected {wanted}, but found {found}"))
    }

    pub fn pattern(&mut self, text: &Expr) -> Result<Rc<Pattern>> {
        let text = self.evaluate(text)?;
        self.steps += 4 + text.weight();
        let text = text.text()?;
        if let Some(pattern) = self.patterns.get(text) {
            return Ok(Rc::clone(pattern));
        }
        let pattern = Rc::new(Pattern::new(text)?);
        self.spend(2000 + pattern.size() as u64)?;
        if self.patterns.len() == MOST_PATTERNS_KEPT {
            self.patterns.clear();
        }
        self.patterns.insert(Rc::clone(text), Rc::clone(&pattern));
        Ok(pattern)
    }

    fn read_match(&mut self, text: &Expr, target: Option<&Variable>, field: usize) -> Result<()> {
        let pattern = self.pattern(text)?;
        let Some(length) = pattern.longest_match(self.rest()) else {
            let text = self.evaluate(text)?;
            return Err(self.expected(&format!("text that matches {text}")));
        };
        if let Some((least, most)) = pattern.length_bounds() {
            let [least, most, length] = [least as usize, most as usize, length].map(Value::count);
            self.extremes.note(field, Side::Lower, &least, &length);
            self.extremes.note(field, Side::Upper, &most, &length);
        }
        if let Some(target) = target {
            self.store(target, Value::Text(self.rest()[..length].into()))?;
        }
        self.at += length;
        Ok(())
    }

    fn read_number(&mut self, number: &Number) -> Result<()> {
        let (min, max) = (self.evaluate(&number.min)?, self.evaluate(&number.max)?);
        let (length, value) = match &number.float {
            None => self.next_integer()?,
            Some(form) => self.next_float(form)?,
        };
        self.steps += value.weight();
        if value.compare(&min)?.is_lt() || value.compare(&max)?.is_gt() {
            let name = &self.script.fields[number.field].name;
            return Err(Error::rejected(format!(
                "{name} is {value}, but must be from {min} to {max}"
            )));
        }
        self.extremes.note(number.field, Side::Lower, &min, &value);
        self.extremes.note(number.field, Side::Upper, &max, &value);
        if let Some(target) = &number.target {
            self.store(target, value)?;
        }
        self.at += length;
        Ok(())
    }

    fn store(&mut self, target: &Variable, value: Value) -> Result<()> {
        match self.preset_of(target) {
            Some(preset) if *preset != value => {
                let name = &self.script.names[target.name];
                Err(Error::rejected(format!(
                    "{name} is {value}, but the arguments make it {preset}"
                )))
            }
            _ => self.assign(target, value),
        }
    }

    /// Its length in the input, and its value.
    #[inline]
    fn next_integer(&self) -> Result<(usize, Value)> {
        let is_negative = self.rest().starts_with(b"-");
        let digits = leading_digits(&self.rest()[usize::from(is_negative)..]);
        match digits {
            [] => Err(self.expected("an integer")),
            [b'0', _, ..] => Err(self.expected("an integer without leading zeros")),
            [b'0'] if is_negative => Err(self.expected("0 without a sign")),
            _ => {
                let value = Integer::from_digits(digits, is_negative).map_err(as_rejection)?;
                Ok((usize::from(is_negative) + digits.len(), Value::Integer(value)))
            }
        }
    }

    /// The least and the most that a `FLOATP` allows.
    pub fn decimals_of(&mut self, form: &FloatForm) -> Result<Option<(u32, u32)>> {
        let Some((least, most)) = &form.decimals else { return Ok(None) };
        Ok(Some((self.evaluate(least)?.unsigned()?, self.evaluate(most)?.unsigned()?)))
    }

    fn next_float(&mut self, form: &FloatForm) -> Result<(usize, Value)> {
        let decimals = self.decimals_of(form)?;
        let (length, notation) =
            float_notation(self.rest(), form.style).map_err(|wanted| self.expected(wanted))?;
        if let Some((least, most)) = decimals {
            if !(least as usize..=most as usize).contains(&notation.decimals.len()) {
                let range = if least == most { String::new() } else { format!("{least} to ") };
                return Err(self.expected(&format!("a number with {range}{most} decimals")));
            }
            if !notation.exponent.is_empty() && !matches!(notation.whole, [b'1'..=b'9']) {
                return Err(self.expected("one digit from 1 to 9 before the point"));
            }
        }
        Ok((length, Real::written(notation).map_err(as_rejection)?.into()))
    }
}

/// A number too long to hold is the input's fault.
fn as_rejection(error: Error) -> Error {
    Error::rejected(error.0.message)
}

/// The float that `text` starts with and its length, or else what was expected.
fn float_notation(
    text: &[u8],
    style: Option<Style>,
) -> std::result::Result<(usize, Notation<'_>), &'static str> {
    let is_negative = text.starts_with(b"-");
    let mut at = usize::from(is_negative);
    let mut notation =
        Notation { is_negative, whole: leading_digits(&text[at..]), ..Notation::default() };
    match notation.whole {
        [] => return Err("a number"),
        [b'0', _, ..] => return Err("a number without leading zeros"),
        digits => at += digits.len(),
    }
    if text.get(at) == Some(&b'.') {
        notation.decimals = leading_digits(&text[at + 1..]);
        if notation.decimals.is_empty() {
            return Err("a number with digits after its point");
        }
        at += 1 + notation.decimals.len();
    }
    if style != Some(Style::Fixed) && matches!(text.get(at), Some(b'e' | b'E')) {
        notation.exponent_is_negative = text.get(at + 1) == Some(&b'-');
        at += 1 + usize::from(matches!(text.get(at + 1), Some(b'+' | b'-')));
        notation.exponent = leading_digits(&text[at..]);
        if matches!(notation.exponent, [] | [b'0', _, ..]) {
            return Err("an exponent of digits without leading zeros");
        }
        at += notation.exponent.len();
    } else if style == Some(Style::Scientific) {
        return Err("a number with an exponent");
    }
    Ok((at, notation))
}
