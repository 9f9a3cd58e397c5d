//! What an object needs and what it provides, judged by that object alone.
//!
//! Nothing here knows the rest of the app. `app::matching` finds the provider of each need.

mod built_in;
mod need;
mod object;
mod provision;
mod row;
mod rule;
mod rule_set;
mod template;

pub use need::{IfBroken, IfUnmet, Need, ObjectName, Scope, Target};
pub use object::{ObjectFacts, Profile};
pub use provision::{Provision, StatusRights};
pub use rule::{BuiltIn, Rule};
pub use rule_set::{KindRules, RuleSet};
