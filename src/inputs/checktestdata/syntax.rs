//! A script, as a tree.

use std::cell::OnceCell;
use std::cmp::Ordering;

use super::value::Value;

/// A position in `Script::names`.
pub type Name = usize;

pub struct Script {
    pub(super) commands: Vec<Command>,
    pub(super) names: Vec<String>,
    pub(super) fields: Vec<Field>,
    pub(super) last_line: u32,
}

/// One command that reads a value, as messages speak of it.
pub struct Field {
    pub line: u32,
    /// Its variable, or else what kind of value it is.
    pub name: String,
    /// As the script writes them; empty for a regular expression.
    pub bounds: [String; 2],
}

pub struct Command {
    pub line: u32,
    pub action: Action,
}

pub enum Action {
    Read(Read),
    Assert { test: Test, written: String },
    Set(Vec<(Variable, Expr)>),
    Unset(Vec<Name>),
    Loop(Loop),
    If { test: Test, then: Vec<Command>, otherwise: Vec<Command> },
}

pub enum Read {
    Space,
    Newline,
    Eof,
    String(Expr),
    /// `field` is a position in `Script::fields`.
    Regex {
        pattern: Expr,
        target: Option<Variable>,
        field: usize,
    },
    Number(Box<Number>),
}

pub struct Number {
    pub min: Expr,
    pub max: Expr,
    /// `None` for an integer.
    pub float: Option<FloatForm>,
    pub target: Option<Variable>,
    pub field: usize,
}

pub struct FloatForm {
    /// The least and the most.
    pub decimals: Option<(Expr, Expr)>,
    pub style: Option<Style>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    Fixed,
    Scientific,
}

pub struct Loop {
    pub counter: Option<Variable>,
    pub repeat: Repeat,
    pub separator: Option<Box<Command>>,
    pub body: Vec<Command>,
}

pub enum Repeat {
    Times(Expr),
    While(Test),
}

pub struct Variable {
    pub name: Name,
    pub index: Vec<Expr>,
}

pub enum Expr {
    Literal(Value),
    Variable(Variable),
    Length(Box<Expr>),
    Negate(Box<Expr>),
    /// Applied from left to right. It is flat so that a long sum does not make a deep tree.
    Chain(Box<Expr>, Vec<(Operator, Expr)>),
    /// Has no variables, so it is worked out once, on first use.
    Constant(Box<Expr>, OnceCell<Value>),
}

#[derive(Clone, Copy)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Power,
}

pub enum Test {
    Not(Box<Test>),
    All(Vec<Test>),
    Any(Vec<Test>),
    Compare(Expr, fn(Ordering) -> bool, Expr),
    Match(Expr),
    IsEof,
    Unique(Vec<Name>),
    InArray(Expr, Name),
}

impl Expr {
    /// Adds the variables whose values it is made of, leaving out their indices.
    pub fn collect_names(&self, names: &mut Vec<Name>) {
        match self {
            Self::Literal(_) | Self::Constant(..) => {}
            Self::Variable(variable) => names.push(variable.name),
            Self::Length(inner) | Self::Negate(inner) => inner.collect_names(names),
            Self::Chain(first, rest) => {
                first.collect_names(names);
                rest.iter().for_each(|(_, operand)| operand.collect_names(names));
            }
        }
    }
}

/// Calls `visit` on every command, however deep.
pub fn walk<'a>(commands: &'a [Command], visit: &mut impl FnMut(&'a Action)) {
    for Command { action, .. } in commands {
        visit(action);
        match action {
            Action::Loop(Loop { separator, body, .. }) => {
                walk(separator.as_deref().map_or(&[], std::slice::from_ref), visit);
                walk(body, visit);
            }
            Action::If { then, otherwise, .. } => {
                walk(then, visit);
                walk(otherwise, visit);
            }
            _ => {}
        }
    }
}
