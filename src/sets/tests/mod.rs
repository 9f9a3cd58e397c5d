//! Tests of whole sets.

mod findings;
mod recorded;
