//! Objects that need each other, and so share a wave.

use std::collections::HashSet;

use super::matches::{Matches, Providers};
use crate::app::catalog::Catalog;
use crate::app::resource::Resource;
use crate::graph::ItemId;
use crate::k8s::kind_ref::KindRef;
use crate::k8s::well_known::SECRET;
use crate::rules::{BuiltIn, IfBroken, Need, RuleSet};

const CERTIFICATE: KindRef = KindRef::fixed("cert-manager.io", "Certificate");

/// A mutual need, and what meets it.
pub struct Pair<'a> {
    pub needer: ItemId,
    pub provider: ItemId,
    pub need: &'a Need,
}

/// Adds the reverse match for each pair. Not every setup needs it, so a declaration may overrule
/// it.
pub fn add(catalog: &Catalog, rules: &RuleSet, pairs: &[Pair], matches: &mut Matches) {
    let mut tied = HashSet::new();
    for &Pair {
        needer,
        provider,
        need,
    } in pairs
    {
        let (label, row) = (&catalog[needer].label, &rules[BuiltIn::Row]);
        let is_for_secret = need.target.object().is_some_and(|one| one.kind == SECRET);
        let rule = if !is_for_secret {
            row.silenced(format!("it and {label} need each other"))
        } else if provider == needer || may_use_http01(catalog, &catalog[provider]) {
            tied.insert(provider);
            row.silenced(format!("its HTTP-01 challenge may come through {label}"))
        } else {
            continue;
        };
        matches.add(provider, Providers::One(needer), &rule, IfBroken::Harmless);
    }
    // A route follows its pods. If those waited for its certificate, that would never be issued.
    for one in &mut matches.met {
        if one.rule.strict && matches!(one.providers, Providers::One(id) if tied.contains(&id)) {
            one.rule = one.rule.without_wait();
        }
    }
}

/// Whether a provider may need a route in order to be issued. Any Certificate may, unless its
/// issuer is in the app and has no HTTP-01 solver.
fn may_use_http01(catalog: &Catalog, provider: &Resource) -> bool {
    if !CERTIFICATE.matches(&provider.group, &provider.kind) {
        return false;
    }
    let root = provider.object.root();
    let kind = KindRef::in_any_group(root.text_at("spec.issuerRef.kind").unwrap_or("Issuer"));
    let name = root.text_at("spec.issuerRef.name").unwrap_or_default();
    let Some(issuer) = catalog.find(&kind, provider.scope(), name) else {
        return true;
    };
    let solvers = catalog[issuer]
        .object
        .root()
        .all("spec.acme.solvers.http01");
    !solvers.is_empty()
}
