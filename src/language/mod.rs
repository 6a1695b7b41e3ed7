//! What the judge knows about programming languages, without running any.

pub mod config;
pub mod diagnosis;
mod framework;
pub mod lexer;
pub mod notebook;
