//! From a plan to the changes in each object. Only what moves is touched.

mod changes;
mod edit;
mod options;

pub use changes::changes;
