//! Which roles each ServiceAccount is bound to.

use std::collections::HashMap;

use crate::app::{App, Id};

const GROUP: &str = "rbac.authorization.k8s.io";

#[derive(Clone, Copy)]
pub struct Grant {
    pub binding: Id,
    /// `None` where the role is not in this app.
    pub role: Option<Id>,
}

/// Grants by namespace and name of the account.
pub struct Rights<'a>(HashMap<(&'a str, &'a str), Vec<Grant>>);

impl<'a> Rights<'a> {
    pub fn new(app: &'a App) -> Self {
        let mut grants: HashMap<(&str, &str), Vec<Grant>> = HashMap::new();
        for &binding in ["RoleBinding", "ClusterRoleBinding"]
            .iter()
            .flat_map(|kind| app.of_kind(GROUP, kind))
        {
            let (root, scope) = (app[binding].object.root(), app[binding].scope());
            let role = root
                .text_at("roleRef.kind")
                .zip(root.text_at("roleRef.name"));
            let grant = Grant {
                binding,
                role: role.and_then(|(kind, name)| app.find(GROUP, kind, scope, name)),
            };
            for subject in root
                .all("subjects")
                .into_iter()
                .filter(|subject| subject.text_at("kind") == Some("ServiceAccount"))
            {
                let (namespace, name) = (
                    subject.text_at("namespace").unwrap_or(scope),
                    subject.text_at("name").unwrap_or_default(),
                );
                grants.entry((namespace, name)).or_default().push(grant);
                // Without a destination, a workload that names no namespace may be in any.
                if !namespace.is_empty() && app.destination().is_empty() {
                    grants.entry(("", name)).or_default().push(grant);
                }
            }
        }
        Self(grants)
    }

    pub fn of(&self, account: (&'a str, &'a str)) -> &[Grant] {
        self.0.get(&account).map_or(&[], Vec::as_slice)
    }
}
