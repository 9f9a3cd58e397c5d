//! `installs-crds`: every object of such a kind depends on the installer, and waits for its CRD.

use crate::app::App;
use crate::app::declared::Written;
use crate::app::wait::{CrdName, Wait};
use crate::argocd::kinds::{Kind, KindName};

pub fn apply(app: &mut App) {
    let mut found = Vec::new();
    for (installer, crd) in app
        .iter()
        .flat_map(|(id, one)| one.declared.installs_crds.iter().map(move |crd| (id, crd)))
    {
        let kinds = app
            .kinds
            .iter()
            .enumerate()
            .filter(|(_, kind)| defines(&crd.value, kind));
        let users = kinds
            .flat_map(|(kind, _)| app.index.of_kind(kind))
            .filter(|&&user| user != installer);
        found.extend(users.map(|&user| (user, installer, crd.clone())));
    }
    for (
        user,
        installer,
        Written {
            value: crd,
            text,
            span,
        },
    ) in found
    {
        let name = format!("{}.{}", crd.plural, crd.group);
        let wait = Wait {
            kind: KindName::parse("crd"),
            namespace: None,
            name,
            condition: None,
        };
        let declared = &mut app.resources[user].declared;
        declared.wait_for.push(Written {
            value: wait,
            text: format!("crd/{}.{}", crd.plural, crd.group),
            span: span.clone(),
        });
        declared.installers.push(Written {
            value: installer,
            text,
            span,
        });
    }
}

pub fn defines(crd: &CrdName, kind: &Kind) -> bool {
    // Some CRDs add a bare `s` where English would not, or keep a kind that is plural already.
    let plurals = || {
        [
            kind.plural.clone(),
            format!("{}s", kind.kind.to_lowercase()),
            kind.kind.to_lowercase(),
        ]
    };
    kind.group == crd.group
        && crd.kind.as_ref().map_or_else(
            || plurals().contains(&crd.plural),
            |name| *name == kind.kind,
        )
}
