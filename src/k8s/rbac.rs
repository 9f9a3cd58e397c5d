//! Roles and their bindings.

use super::kind_ref::KindRef;
use super::well_known::RBAC;
use crate::yaml::Value;

/// A ServiceAccount.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Account {
    /// Empty where the app's destination is meant, and is not known.
    pub namespace: String,
    pub name: String,
}

/// A RoleBinding or ClusterRoleBinding.
#[derive(Clone, Debug)]
pub struct Binding {
    /// The kind and name of the role.
    pub role: Option<(KindRef, String)>,
    pub accounts: Vec<Account>,
}

impl Binding {
    /// `namespace` is the binding's own, which is that of a subject that names none.
    pub fn read(root: Value, namespace: &str) -> Self {
        let mut accounts = Vec::new();
        for subject in root.all("subjects") {
            if subject.text_at("kind") == Some("ServiceAccount") {
                accounts.push(Account {
                    namespace: subject.text_at("namespace").unwrap_or(namespace).to_owned(),
                    name: subject.text_at("name").unwrap_or_default().to_owned(),
                });
            }
        }
        let role = root
            .text_at("roleRef.kind")
            .zip(root.text_at("roleRef.name"));
        Self {
            role: role.map(|(kind, name)| (KindRef::new(RBAC, kind), name.to_owned())),
            accounts,
        }
    }
}

/// A rule of a role or of a webhook: these verbs, on these resources of these API groups.
#[derive(Clone, Debug)]
pub struct PolicyRule {
    pub groups: Vec<String>,
    pub resources: Vec<String>,
    verbs: Vec<String>,
}

impl PolicyRule {
    /// `verbs_key` is `verbs` in a role, and `operations` in a webhook.
    pub fn read(rule: Value, verbs_key: &str) -> Self {
        let list = |key| {
            rule.all(key)
                .into_iter()
                .filter_map(Value::text)
                .map(str::to_owned)
                .collect()
        };
        Self {
            groups: list("apiGroups"),
            resources: list("resources"),
            verbs: list(verbs_key),
        }
    }

    pub fn covers(&self, verb: &str) -> bool {
        self.verbs
            .iter()
            .any(|listed| listed == verb || listed == "*")
    }
}
