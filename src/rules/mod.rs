//! What an object needs and what it provides, judged by that object alone.
//!
//! Nothing here knows the rest of the app. `waves::matching` finds the provider of each need.

mod built_in;
mod injector;
mod package;
mod path;
mod profile;
mod reference;
mod row;
mod row_parser;
mod rule;
mod rule_set;

pub use injector::{Injector, Marks};
pub use package::{Brought, Package, PackageKind, words_of_group};
pub use path::RowBudget;
pub use profile::{
    IfBroken, IfUnmet, Need, ObjectFacts, ObjectName, Profile, Provision, Scope, StatusRights,
    Target, may_have_finalizer,
};
pub use reference::{FieldReference, Fit, KindHint};
pub use rule::{BuiltIn, Rule};
pub use rule_set::{KindRules, RuleSet};
