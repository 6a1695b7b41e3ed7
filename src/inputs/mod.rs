//! Checks, makes and shrinks the inputs of tests.

mod arrangement;
pub mod checktestdata;
pub mod shape;
pub mod shrink;
pub mod solvers;

pub use arrangement::Arrangement;
