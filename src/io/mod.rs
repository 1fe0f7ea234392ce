pub mod console;
pub mod diagnostic;
pub mod diff;
pub mod input;
pub mod output;
pub mod session;
pub mod table;
pub mod walk;
