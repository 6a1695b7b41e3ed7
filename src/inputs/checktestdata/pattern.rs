//! POSIX extended regular expressions, over bytes.
//!
//! They are parsed here, since their brackets differ from the `regex` crate's: a backslash in them
//! is itself. The longest match is taken, in time linear in its length.

use regex_automata::{Anchored, Input, MatchKind, meta};
use regex_syntax::hir::{Class, ClassBytes, ClassBytesRange, Hir, HirKind, Look, Repetition};

use super::value::quoted;
use super::{Error, Result};

const DEEPEST_NESTING: usize = 50;
const LARGEST_AUTOMATON: usize = 128 << 20;

pub struct Pattern {
    pub tree: Hir,
    matcher: Matcher,
}

enum Matcher {
    /// Such as `[a-z]{1,1000000}`, the commonest kind, whose automaton would be huge.
    Run {
        members: Box<[bool; 256]>,
        least: u32,
        most: Option<u32>,
    },
    Automaton(meta::Regex),
}

impl Pattern {
    pub fn new(text: &[u8]) -> Result<Self> {
        let fail =
            |why: &str| Error::script(format!("the regular expression {} {why}", quoted(text)));
        let mut parser = Parser { rest: text };
        let tree = parser.alternatives(0).map_err(fail)?;
        if !parser.rest.is_empty() {
            return Err(fail("has a ) that closes nothing"));
        }
        if let HirKind::Repetition(Repetition { min, max, sub, .. }) = tree.kind()
            && let HirKind::Class(Class::Bytes(class)) = sub.kind()
        {
            let mut members = Box::new([false; 256]);
            bytes_of(class).for_each(|byte| members[usize::from(byte)] = true);
            return Ok(Self { matcher: Matcher::Run { members, least: *min, most: *max }, tree });
        }
        let config = meta::Config::new()
            .match_kind(MatchKind::All)
            .utf8_empty(false)
            .auto_prefilter(false)
            .nfa_size_limit(Some(LARGEST_AUTOMATON));
        let automaton = meta::Builder::new().configure(config).build_from_hir(&tree);
        let automaton = automaton.map_err(|_| fail("is too large; use * and check STRLEN"))?;
        Ok(Self { tree, matcher: Matcher::Automaton(automaton) })
    }

    /// In bytes.
    pub fn size(&self) -> usize {
        match &self.matcher {
            Matcher::Run { .. } => 256,
            Matcher::Automaton(automaton) => automaton.memory_usage(),
        }
    }

    /// The least and the greatest length, if the pattern is one class repeated within such bounds.
    pub fn length_bounds(&self) -> Option<(u32, u32)> {
        let Matcher::Run { least, most, .. } = self.matcher else { return None };
        Some((least, most?))
    }

    /// The length of the longest match at the start of `text`.
    pub fn longest_match(&self, text: &[u8]) -> Option<usize> {
        match &self.matcher {
            Matcher::Run { members, least, most } => {
                let allowed = text.iter().take(most.map_or(usize::MAX, |it| it as usize));
                let length = allowed.take_while(|byte| members[usize::from(**byte)]).count();
                (length >= *least as usize).then_some(length)
            }
            Matcher::Automaton(automaton) => {
                let input = Input::new(text).anchored(Anchored::Yes);
                automaton.search_half(&input).map(|found| found.offset())
            }
        }
    }
}

pub fn bytes_of(class: &ClassBytes) -> impl Iterator<Item = u8> + Clone {
    class.ranges().iter().flat_map(|range| range.start()..=range.end())
}

fn class_of(holds: impl Fn(&u8) -> bool) -> ClassBytes {
    ClassBytes::new((0..=255).filter(holds).map(|byte| ClassBytesRange::new(byte, byte)))
}

fn named_class(name: &[u8]) -> Option<ClassBytes> {
    Some(class_of(match name {
        b"alnum" => u8::is_ascii_alphanumeric,
        b"alpha" => u8::is_ascii_alphabetic,
        b"blank" => |it: &u8| matches!(it, b' ' | b'\t'),
        b"cntrl" => u8::is_ascii_control,
        b"digit" | b"d" => u8::is_ascii_digit,
        b"graph" => u8::is_ascii_graphic,
        b"lower" => u8::is_ascii_lowercase,
        b"print" => |it: &u8| matches!(it, b' '..=b'~'),
        b"punct" => u8::is_ascii_punctuation,
        b"space" | b"s" => |it: &u8| matches!(it, b' ' | b'\t'..=b'\r'),
        b"upper" => u8::is_ascii_uppercase,
        b"xdigit" => u8::is_ascii_hexdigit,
        b"w" => |it: &u8| it.is_ascii_alphanumeric() || *it == b'_',
        _ => return None,
    }))
}

struct Parser<'a> {
    rest: &'a [u8],
}

/// The error completes a sentence about the pattern.
type Parsed<T> = std::result::Result<T, &'static str>;

impl Parser<'_> {
    fn next(&mut self) -> Option<u8> {
        self.rest.split_off_first().copied()
    }

    fn take(&mut self, wanted: &[u8]) -> bool {
        self.rest.strip_prefix(wanted).map(|rest| self.rest = rest).is_some()
    }

    fn alternatives(&mut self, depth: usize) -> Parsed<Hir> {
        let mut alternatives = Vec::new();
        loop {
            let mut parts = Vec::new();
            while !matches!(self.rest, [] | [b'|' | b')', ..]) {
                parts.push(self.repeated(depth)?);
            }
            alternatives.push(Hir::concat(parts));
            if !self.take(b"|") {
                return Ok(Hir::alternation(alternatives));
            }
        }
    }

    fn repeated(&mut self, depth: usize) -> Parsed<Hir> {
        let mut tree = self.atom(depth)?;
        for _ in 0..3 {
            let Some((min, max)) = self.quantifier()? else { return Ok(tree) };
            tree = Hir::repetition(Repetition { min, max, greedy: true, sub: Box::new(tree) });
        }
        Err("repeats a repetition too often")
    }

    fn quantifier(&mut self) -> Parsed<Option<(u32, Option<u32>)>> {
        for (sign, counts) in [(b"*", (0, None)), (b"+", (1, None)), (b"?", (0, Some(1)))] {
            if self.take(sign) {
                return Ok(Some(counts));
            }
        }
        if !self.take(b"{") {
            return Ok(None);
        }
        let least = self.count();
        let most = if self.take(b",") { self.count() } else { least };
        match least {
            Some(least) if self.take(b"}") && most.is_none_or(|most| least <= most) => {
                Ok(Some((least, most)))
            }
            _ => Err("has a count that is not {n}, {n,} or {n,m} with n at most m"),
        }
    }

    fn count(&mut self) -> Option<u32> {
        let digits = super::tokens::leading_digits(self.rest);
        let count = str::from_utf8(digits).ok()?.parse().ok()?;
        self.rest = &self.rest[digits.len()..];
        Some(count)
    }

    fn atom(&mut self, depth: usize) -> Parsed<Hir> {
        let class = match self.next() {
            Some(b'(') if depth == DEEPEST_NESTING => return Err("nests too deeply"),
            Some(b'(') => {
                let inner = self.alternatives(depth + 1)?;
                return if self.take(b")") { Ok(inner) } else { Err("lacks a )") };
            }
            Some(b'*' | b'+' | b'?' | b'{') | None => return Err("repeats nothing"),
            Some(b'^') => return Ok(Hir::look(Look::Start)),
            Some(b'$') => return Ok(Hir::look(Look::End)),
            Some(b'.') => class_of(|_| true),
            Some(b'[') => self.bracket()?,
            Some(b'\\') => self.escape()?,
            Some(byte) => return Ok(Hir::literal([byte])),
        };
        Ok(Hir::class(Class::Bytes(class)))
    }

    fn escape(&mut self) -> Parsed<ClassBytes> {
        let byte = match self.next().ok_or("ends in a backslash")? {
            b'n' => b'\n',
            b'r' => b'\r',
            b't' => b'\t',
            letter if letter.is_ascii_alphanumeric() => {
                let class = named_class(&[letter.to_ascii_lowercase()]);
                let mut class = class.ok_or("has an unknown escape")?;
                if letter.is_ascii_uppercase() {
                    class.negate();
                }
                return Ok(class);
            }
            other => other,
        };
        Ok(ClassBytes::new([ClassBytesRange::new(byte, byte)]))
    }

    fn bracket(&mut self) -> Parsed<ClassBytes> {
        let (is_negated, mut ranges) = (self.take(b"^"), Vec::new());
        while ranges.is_empty() || !self.take(b"]") {
            if self.take(b"[:") {
                let length = self.rest.iter().take_while(|it| it.is_ascii_lowercase()).count();
                let (name, rest) = self.rest.split_at(length);
                self.rest = rest;
                let class = named_class(name).filter(|_| self.take(b":]"));
                ranges.extend(class.ok_or("has an unknown class")?.ranges());
                continue;
            }
            let first = self.next().ok_or("lacks a ]")?;
            let mut last = first;
            if let [b'-', end, rest @ ..] = self.rest
                && *end != b']'
            {
                (last, self.rest) = (*end, rest);
            }
            if last < first {
                return Err("has a range that runs backwards");
            }
            ranges.push(ClassBytesRange::new(first, last));
        }
        let mut class = ClassBytes::new(ranges);
        if is_negated {
            class.negate();
        }
        Ok(class)
    }
}
