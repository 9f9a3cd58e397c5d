//! A gate's account can read what it waits for, and no more.

use std::collections::BTreeSet;
use std::path::PathBuf;

use crate::cluster::Cluster;
use crate::cluster::wait::eventually;
use crate::gate::Gate;
use crate::support::objects::*;
use crate::support::*;

/// kubectl with a token of a ServiceAccount.
struct Account<'a>(&'a Cluster, PathBuf);

impl<'a> Account<'a> {
    fn new(cluster: &'a Cluster, namespace: &str, name: &str) -> Self {
        let token = cluster.api.token(namespace, name, None).unwrap();
        Self(cluster, cluster.access.kubeconfig(&token, namespace))
    }

    fn kubectl(&self, words: &str) -> Run {
        run(self.0.access.kubectl(&self.1).args(words.split(' ')), None)
    }

    /// New rights take a moment to reach the authorizer.
    #[track_caller]
    fn may(&self, words: &str) {
        eventually(|| match self.kubectl(words) {
            Run { code: Some(0), .. } => Ok(()),
            refused => Err(refused.stderr),
        });
    }

    #[track_caller]
    fn may_not(&self, attempts: &[&str]) {
        for words in attempts {
            self.kubectl(words).fails(&["Forbidden"]);
        }
    }

    /// The rules that the API server lists for it in a namespace, less those that every account
    /// has.
    fn rules(&self, namespace: &str) -> Vec<String> {
        let list = |account: &Self| -> BTreeSet<String> {
            let table = account
                .kubectl(&format!("auth can-i --list -n {namespace}"))
                .ok()
                .stdout;
            table
                .lines()
                .map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "))
                .collect()
        };
        list(self)
            .difference(&list(&Self::new(self.0, "default", "default")))
            .cloned()
            .collect()
    }
}

pub fn in_its_own_namespace(cluster: &Cluster) {
    let gate = Gate::prepare(cluster, "near", "Secret/tls", &[]);
    for label in [
        "Secret/near/tls",
        "Secret/near/other",
        "Secret/default/tls",
        "ConfigMap/near/tls",
    ] {
        cluster.api.create(&object(label));
    }
    let account = Account::new(cluster, "near", gate.account());
    account.may("get secret/tls");
    account.may_not(&[
        "get secret/other",
        "get secrets",
        "get secret/tls -n default",
        "get cm/tls",
        "delete secret/tls",
    ]);
    assert_eq!(account.rules("near"), ["secrets [] [tls] [get list watch]"]);
    assert_eq!(account.rules("default"), [""; 0]);
}

/// The other namespace may not exist yet, so the right is to that name in every namespace.
pub fn in_another_namespace(cluster: &Cluster) {
    let gate = Gate::prepare(cluster, "far", "ConfigMap/default/settings", &[]);
    for label in ["ConfigMap/default/settings", "ConfigMap/default/other"] {
        cluster.api.create(&object(label));
    }
    let account = Account::new(cluster, "far", gate.account());
    account.may("get cm/settings -n default");
    account.may_not(&[
        "get cm/other -n default",
        "get cm -A",
        "delete cm/settings -n default",
    ]);
    assert_eq!(
        account.rules("far"),
        ["configmaps [] [settings] [get list watch]"]
    );
}
