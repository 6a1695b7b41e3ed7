//! What is particular to the JVM: finding the class to start, and starting and compiling faster.

mod class_archive;
mod main_class;
mod warm_compiler;

pub use class_archive::class_archive;
pub use main_class::main_class;
pub use warm_compiler::WarmCompilers;
