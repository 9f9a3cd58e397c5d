//! What an object needs and what it provides, judged by that object alone.
//!
//! Nothing here knows the rest of the app. `app::matching` finds the provider of each need.

mod built_in;
mod need;
mod object;
mod package;
mod provision;
mod reference;
mod row;
mod rule;
mod rule_set;
mod template;

pub use need::{IfBroken, IfUnmet, Need, ObjectName, Scope, Target};
pub use object::{ObjectFacts, Profile};
pub use package::{Manager, Package};
pub use provision::{Provision, StatusRights};
pub use reference::{FieldReference, KindHint};
pub use rule::{BuiltIn, Rule};
pub use rule_set::{KindRules, RuleSet};
