//! What is particular to the JVM: finding the class to start, starting and compiling faster, and
//! what unit tests need of a build.

mod class_archive;
mod class_file;
mod class_path;
mod equality;
mod main_class;
mod salvage;
mod warm_compiler;

pub use class_archive::class_archive;
pub use class_path::{add_libraries, extend_class_path, libraries, library_files};
pub use equality::with_watched_equals;
pub use main_class::main_class;
pub use salvage::{SALVAGE, UNCOMPILED};
pub use warm_compiler::WarmCompilers;
