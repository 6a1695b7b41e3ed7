//! What any layer may use. Nothing here knows of problems or programs.

pub mod archive;
pub mod cancel;
pub mod failure;
pub mod finding;
pub mod fingerprint;
pub mod http;
pub mod message;
pub mod order;
pub mod parallel;
pub mod paths;
pub mod random;
pub mod sheet;
pub mod store;
pub mod text;
pub mod units;
pub mod verdict;
pub mod xml;
