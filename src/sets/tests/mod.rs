//! Tests of whole sets.

mod common;
mod findings;
mod limits;
mod recorded;
