//! Turns a script's tokens into its tree, by recursive descent.

use std::cell::OnceCell;
use std::cmp::Ordering;
use std::collections::HashMap;

use super::syntax::{
    Action, Command, Expr, Field, FloatForm, Loop, Name, Number, Operator, Read, Repeat, Script,
    Style, Test, Variable,
};
use super::tokens::{self, Token};
use super::{Error, Result};
use crate::base::text::clip;

const LARGEST_SCRIPT: usize = 1 << 20;
/// Of blocks, brackets and signs together. It bounds every recursion over the tree.
const DEEPEST_NESTING: usize = 100;

/// Those that bind least come first.
const OPERATORS: [&[(&str, Operator)]; 3] = [
    &[("+", Operator::Add), ("-", Operator::Subtract)],
    &[("*", Operator::Multiply), ("/", Operator::Divide), ("%", Operator::Remainder)],
    &[("^", Operator::Power)],
];
const POWER_LEVEL: usize = 2;

impl Script {
    pub fn parse(text: &str) -> Result<Self> {
        if text.len() > LARGEST_SCRIPT {
            return Err(Error::script("the script is over 1 MiB"));
        }
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let tokens = tokens::split(&text)?;
        let (names, fields) = Default::default();
        let mut parser = Parser { text: &text, tokens: &tokens, at: 0, depth: 0, names, fields };
        let commands = parser.block()?;
        if parser.at < tokens.len() {
            return Err(parser.error(format!("this {} belongs to no block", parser.peek())));
        }
        let mut names = vec![String::new(); parser.names.len()];
        parser.names.iter().for_each(|(text, &name)| names[name] = (*text).to_owned());
        Ok(Self { commands, names, last_line: parser.line(), fields: parser.fields })
    }
}

struct Parser<'a> {
    text: &'a str,
    tokens: &'a [Token],
    at: usize,
    depth: usize,
    names: HashMap<&'a str, Name>,
    fields: Vec<Field>,
}

impl<'a> Parser<'a> {
    /// Empty past the end.
    fn text_of(&self, token: usize) -> &'a str {
        self.tokens.get(token).map_or("", |token| &self.text[token.span.clone()])
    }

    fn peek(&self) -> &'a str {
        self.text_of(self.at)
    }

    fn line(&self) -> u32 {
        self.tokens.get(self.at).or(self.tokens.last()).map_or(1, |token| token.line)
    }

    fn take(&mut self, wanted: &str) -> bool {
        let is_next = self.peek() == wanted;
        self.at += usize::from(is_next);
        is_next
    }

    fn expect(&mut self, wanted: &str) -> Result<()> {
        if self.take(wanted) { Ok(()) } else { Err(self.unexpected(&format!("`{wanted}`"))) }
    }

    fn error(&self, message: String) -> Error {
        Error::script(message).at_line(self.line())
    }

    fn unexpected(&self, wanted: &str) -> Error {
        self.error(match self.peek() {
            "" => format!("expected {wanted}, but the script ends"),
            found => format!("expected {wanted}, but found `{}`", clip(found, 40)),
        })
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == DEEPEST_NESTING {
            return Err(self.error(format!("the script nests over {DEEPEST_NESTING} deep")));
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    fn in_brackets<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.expect("(")?;
        let parsed = self.nested(parse)?;
        self.expect(")")?;
        Ok(parsed)
    }

    fn list<T>(&mut self, between: &str, item: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.take(between) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn then_comma<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let parsed = parse(self)?;
        self.expect(",")?;
        Ok(parsed)
    }

    fn if_comma<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<Option<T>> {
        self.take(",").then(|| parse(self)).transpose()
    }

    /// Also gives what was parsed, as written but on one line.
    fn with_text<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<(T, String)> {
        let first = self.at;
        let parsed = parse(self)?;
        let mut text = String::new();
        for token in first..self.at {
            if token > first && self.tokens[token - 1].span.end < self.tokens[token].span.start {
                text.push(' ');
            }
            text += self.text_of(token);
        }
        Ok((parsed, clip(&text, 80)))
    }

    fn block(&mut self) -> Result<Vec<Command>> {
        let mut commands = Vec::new();
        while !matches!(self.peek(), "" | "END" | "ELSE") {
            commands.push(self.command()?);
        }
        Ok(commands)
    }

    fn command(&mut self) -> Result<Command> {
        let (word, line) = (self.peek(), self.line());
        let action = match word {
            "REP" | "REPI" | "WHILE" | "WHILEI" | "IF" => {
                self.at += 1;
                let action = if word == "IF" { self.choice()? } else { self.repetition(word)? };
                if self.peek().is_empty() {
                    return Err(Error::script(format!("this {word} has no END")).at_line(line));
                }
                self.expect("END")?;
                action
            }
            _ => self.simple_action()?,
        };
        Ok(Command { line, action })
    }

    fn simple_action(&mut self) -> Result<Action> {
        let (word, line) = (self.peek(), self.line());
        self.at += 1;
        Ok(match word {
            "SPACE" => Action::Read(Read::Space),
            "NEWLINE" => Action::Read(Read::Newline),
            "EOF" => Action::Read(Read::Eof),
            "STRING" => Action::Read(Read::String(self.in_brackets(Self::expr)?)),
            "REGEX" => Action::Read(self.in_brackets(|it| it.regex(line))?),
            "INT" | "FLOAT" | "FLOATP" => {
                Action::Read(self.in_brackets(|it| it.number(word, line))?)
            }
            "ASSERT" => {
                let (test, written) = self.in_brackets(|it| it.with_text(Self::test))?;
                Action::Assert { test, written }
            }
            "SET" => Action::Set(self.in_brackets(|it| it.list(",", Self::assignment))?),
            "UNSET" => Action::Unset(self.in_brackets(|it| it.list(",", Self::name))?),
            _ => {
                self.at -= 1;
                return Err(self.unexpected("a command in capitals, such as INT or NEWLINE"));
            }
        })
    }

    fn assignment(&mut self) -> Result<(Variable, Expr)> {
        let variable = self.variable()?;
        self.expect("=")?;
        Ok((variable, self.expr()?))
    }

    /// The optional variable of a command that reads a value, and the position of its field.
    fn target(&mut self, mut field: Field) -> Result<(Option<Variable>, usize)> {
        let (target, name) = self.if_comma(|it| it.with_text(Self::variable))?.unzip();
        field.name = name.unwrap_or(field.name);
        self.fields.push(field);
        Ok((target, self.fields.len() - 1))
    }

    fn regex(&mut self, line: u32) -> Result<Read> {
        let pattern = self.expr()?;
        let field = Field { line, name: "the text".into(), bounds: Default::default() };
        let (target, field) = self.target(field)?;
        Ok(Read::Regex { pattern, target, field })
    }

    fn number(&mut self, word: &str, line: u32) -> Result<Read> {
        let (min, min_text) = self.then_comma(|it| it.with_text(Self::expr))?;
        let (max, max_text) = self.with_text(Self::expr)?;
        let mut decimals = None;
        if word == "FLOATP" {
            self.expect(",")?;
            decimals = Some((self.then_comma(Self::expr)?, self.expr()?));
        }
        let name = if word == "INT" { "the integer" } else { "the number" }.into();
        let (target, field) = self.target(Field { line, name, bounds: [min_text, max_text] })?;
        let float = match word {
            "INT" => None,
            _ => Some(FloatForm { decimals, style: self.if_comma(Self::style)? }),
        };
        Ok(Read::Number(Box::new(Number { min, max, float, target, field })))
    }

    fn style(&mut self) -> Result<Style> {
        let styles = [("FIXED", Style::Fixed), ("SCIENTIFIC", Style::Scientific)];
        let style = styles.into_iter().find(|(word, _)| self.take(word));
        style.map(|it| it.1).ok_or_else(|| self.unexpected("FIXED or SCIENTIFIC"))
    }

    fn repetition(&mut self, word: &str) -> Result<Action> {
        let (counter, repeat, separator) = self.in_brackets(|it| {
            let counter = word.ends_with('I').then(|| it.then_comma(Self::variable)).transpose()?;
            let repeat = match word {
                "REP" | "REPI" => Repeat::Times(it.expr()?),
                _ => Repeat::While(it.test()?),
            };
            Ok((counter, repeat, it.if_comma(Self::command)?.map(Box::new)))
        })?;
        Ok(Action::Loop(Loop { counter, repeat, separator, body: self.nested(Self::block)? }))
    }

    fn choice(&mut self) -> Result<Action> {
        let (test, then) = (self.in_brackets(Self::test)?, self.nested(Self::block)?);
        let otherwise = if self.take("ELSE") { self.nested(Self::block)? } else { Vec::new() };
        Ok(Action::If { test, then, otherwise })
    }

    fn test(&mut self) -> Result<Test> {
        let joined = |mut tests: Vec<Test>, join: fn(Vec<Test>) -> Test| match tests.len() {
            1 => tests.remove(0),
            _ => join(tests),
        };
        let all = |it: &mut Self| Ok(joined(it.list("&&", Self::simple_test)?, Test::All));
        Ok(joined(self.list("||", all)?, Test::Any))
    }

    fn simple_test(&mut self) -> Result<Test> {
        if self.take("!") {
            Ok(Test::Not(Box::new(self.nested(Self::simple_test)?)))
        } else if self.take("ISEOF") {
            Ok(Test::IsEof)
        } else if self.take("MATCH") {
            self.in_brackets(Self::expr).map(Test::Match)
        } else if self.take("UNIQUE") {
            self.in_brackets(|it| it.list(",", Self::name)).map(Test::Unique)
        } else if self.take("INARRAY") {
            self.in_brackets(|it| Ok(Test::InArray(it.then_comma(Self::expr)?, it.name()?)))
        } else if self.peek() == "(" && self.brackets_hold_a_test() {
            self.in_brackets(Self::test)
        } else {
            let left = self.expr()?;
            let holds = match self.peek() {
                "<" => Ordering::is_lt,
                "<=" => Ordering::is_le,
                ">" => Ordering::is_gt,
                ">=" => Ordering::is_ge,
                "==" => Ordering::is_eq,
                "!=" => Ordering::is_ne,
                _ => return Err(self.unexpected("a comparison such as `==` or `<`")),
            };
            self.at += 1;
            Ok(Test::Compare(left, holds, self.expr()?))
        }
    }

    /// Tells `(a < b) && …` from `(a + b) < c`, by what follows the closing bracket.
    fn brackets_hold_a_test(&self) -> bool {
        let mut open = 0;
        let closing = (self.at..self.tokens.len()).find(|&token| {
            open += i32::from(self.text_of(token) == "(") - i32::from(self.text_of(token) == ")");
            open == 0
        });
        closing.is_none_or(|token| matches!(self.text_of(token + 1), "&&" | "||" | ")" | "," | ""))
    }

    fn expr(&mut self) -> Result<Expr> {
        self.chain(0)
    }

    fn chain(&mut self, level: usize) -> Result<Expr> {
        let Some(operators) = OPERATORS.get(level) else { return self.operand() };
        let (first, mut rest) = (self.chain(level + 1)?, Vec::new());
        while let Some(&(_, operator)) = operators.iter().find(|(symbol, _)| self.take(symbol)) {
            rest.push((operator, self.chain(level + 1)?));
        }
        if rest.is_empty() {
            return Ok(first);
        }
        let is_fixed = is_constant(&first) && rest.iter().all(|(_, operand)| is_constant(operand));
        Ok(remembered_if(is_fixed, Expr::Chain(Box::new(first), rest)))
    }

    fn operand(&mut self) -> Result<Expr> {
        if let Some(value) = self.tokens.get(self.at).and_then(|token| token.literal.clone()) {
            self.at += 1;
            Ok(Expr::Literal(value))
        } else if self.take("-") {
            // A power binds tighter than a sign, so that -10^8 is negative.
            let inner = self.nested(|it| it.chain(POWER_LEVEL))?;
            Ok(remembered_if(is_constant(&inner), Expr::Negate(Box::new(inner))))
        } else if self.take("STRLEN") {
            Ok(Expr::Length(Box::new(self.in_brackets(Self::expr)?)))
        } else if self.peek() == "(" {
            self.in_brackets(Self::expr)
        } else if self.peek().starts_with(|it: char| it.is_ascii_alphabetic()) {
            self.variable().map(Expr::Variable)
        } else {
            Err(self.unexpected("a value"))
        }
    }

    fn variable(&mut self) -> Result<Variable> {
        let (name, mut index) = (self.name()?, Vec::new());
        if self.take("[") {
            index = self.nested(|it| it.list(",", Self::expr))?;
            self.expect("]")?;
        }
        Ok(Variable { name, index })
    }

    fn name(&mut self) -> Result<Name> {
        let word = self.peek();
        if !word.starts_with(|it: char| it.is_ascii_lowercase())
            || !word.bytes().all(|it| it.is_ascii_lowercase() || it.is_ascii_digit())
        {
            return Err(self.unexpected("a variable, made of small letters and digits"));
        }
        self.at += 1;
        let next = self.names.len();
        Ok(*self.names.entry(word).or_insert(next))
    }
}

fn is_constant(expr: &Expr) -> bool {
    matches!(expr, Expr::Literal(_) | Expr::Constant(..))
}

fn remembered_if(is_constant: bool, expr: Expr) -> Expr {
    if is_constant { Expr::Constant(Box::new(expr), OnceCell::new()) } else { expr }
}
