//! Keeps the values of Secrets out of a renderer's messages, which quote patches, whole objects and
//! single values.
//!
//! `values` removes what the render's own input shows to be a value. That holds for every command.
//! Under `--all-apps`, whose output may end up in a pull request, `quotes` also removes whatever a
//! message quotes that is not plainly a name.

mod quotes;
mod values;

pub use quotes::without_quotes;
pub use values::{Sources, Vocabulary, only_words_of};
