//! What all outputs share: a plan with its figures, the words for it, and the escaping of users'
//! text.

pub mod plan;
pub mod reach;
pub mod reasons;
pub mod snippet;
pub mod text;
