//! What the judge knows about programming languages, without running any.

pub mod config;
pub mod diagnosis;
pub mod lexer;
