//! Checks, makes and shrinks the inputs of tests.

pub mod checktestdata;
pub mod shape;
pub mod shrink;
pub mod solvers;
