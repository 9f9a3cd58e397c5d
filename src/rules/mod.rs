//! What an object needs and what it provides, judged by that object alone.
//!
//! Nothing here knows the rest of the app. `app::matching` finds the provider of each need.

mod budget;
mod built_in;
mod need;
mod object;
mod package;
mod path;
mod provision;
mod reference;
mod row;
mod row_kind;
mod row_parser;
mod rule;
mod rule_set;
mod selection;
mod tables;
mod template;

pub use budget::RowBudget;
pub use need::{IfBroken, IfUnmet, Need, ObjectName, Scope, Target};
pub use object::{ObjectFacts, Profile};
pub use package::{Brought, Package, PackageKind, words_of_group};
pub use provision::{Provision, StatusRights};
pub use reference::{FieldReference, Fit, KindHint};
pub use rule::{BuiltIn, Rule};
pub use rule_set::{KindRules, RuleSet};
