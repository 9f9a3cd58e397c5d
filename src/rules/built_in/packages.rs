//! Objects that install an operator, and so bring kinds that the app has no CRD for.

use super::lookup::BuiltInRules;
use crate::k8s::kind_ref::KindRef;
use crate::k8s::well_known::SUBSCRIPTION;
use crate::rules::need::{IfBroken, Need, Target};
use crate::rules::object::{ObjectFacts, Profile};
use crate::rules::package::{Package, PackageKind};
use crate::rules::provision::Provision;
use crate::rules::rule::BuiltIn;

const PROVIDER: KindRef = KindRef::fixed("pkg.crossplane.io", "Provider");

pub fn read_packages(rules: &BuiltInRules, facts: ObjectFacts, profile: &mut Profile) {
    let root = facts.object.root();
    let own_name = facts.object.name_or_prefix();
    if facts.is(&PROVIDER) {
        let image = root.text_at("spec.package").unwrap_or_default();
        profile
            .provides
            .push(Provision::Package(Package::crossplane(own_name, image)));
    }
    if facts.is(&SUBSCRIPTION) {
        let name = root.text_at("spec.name").unwrap_or(own_name);
        profile
            .provides
            .push(Provision::Package(Package::new(PackageKind::Olm, name)));
        // On a first install it is Progressing until someone approves its plan.
        if root.text_at("spec.installPlanApproval") == Some("Manual") {
            profile.awaits_approval = true;
            let rule = &rules[BuiltIn::NeverHealthy];
            profile
                .needs
                .push(Need::new(rule, Target::EndOfTier, IfBroken::Harmless));
        }
    }
}
