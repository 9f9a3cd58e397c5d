//! From an Application or an ApplicationSet to the apps that it stands for.

use std::collections::BTreeSet;
use std::path::PathBuf;

use crate::apps::tree::{AppDefinition, rolling_sync_steps};
use crate::argocd::USUAL_NAMESPACE;
use crate::argocd::application::{AppKey, Application};
use crate::declare::declarations::Declarations;
use crate::declare::dialect;
use crate::finding::{Code, Finding, Text};
use crate::k8s::json;
use crate::k8s::manifest::{Input, InputKind, Manifests, Object};
use crate::sets::{self, Cluster};
use crate::source::Repositories;

/// An Application or a set, as a root's file or a parent has it.
pub struct Written<'a> {
    pub object: &'a Object,
    /// Empty if it is not known.
    pub namespace: &'a str,
    pub argocd_cluster: &'a str,
    pub declared: &'a Declarations,
    pub through_plugin: bool,
}

pub struct Generated {
    pub specs: Vec<AppDefinition>,
    pub findings: Vec<Finding>,
    pub is_whole: bool,
    pub touched: BTreeSet<PathBuf>,
}

impl Written<'_> {
    pub fn key(&self) -> AppKey {
        let namespace = match self.namespace {
            "" => USUAL_NAMESPACE,
            known => known,
        };
        AppKey::new(namespace, self.object.name_or_prefix())
    }

    pub fn application(&self) -> AppDefinition {
        AppDefinition {
            application: read_application(self.object, self.key()),
            argocd_cluster: self.argocd_cluster.to_owned(),
            object: self.object.clone(),
            set: None,
            declared: self.declared.clone(),
            through_plugin: self.through_plugin,
        }
    }

    pub fn expand(&self, clusters: &[Cluster], repositories: &Repositories) -> Generated {
        let checkout = |url: &str, revision: &str| {
            let found = repositories.checkout(url, revision);
            found.map_err(|error| error.to_string())
        };
        let expansion = sets::expand(self.object.root(), clusters, &checkout);
        let (key, mut findings) = (self.key(), expansion.findings);

        let mut text = String::new();
        for application in expansion.applications {
            text += &json::to_yaml(&application);
            text += "\n---\n";
        }
        let input = Input {
            name: Text::rendered_name(&format!("ApplicationSet/{}", key.name)),
            bytes: text.into(),
            kind: InputKind::Stream,
        };
        let mut specs = Vec::new();
        let has_rolling_sync = !rolling_sync_steps(self.object).is_empty();
        for object in Object::whole(&Manifests::default().read(vec![input], &mut findings)) {
            let mut application = read_application(
                &object,
                AppKey::new(&key.namespace, object.name_or_prefix()),
            );
            application.set_generator(&key.name, has_rolling_sync);
            // Faults are dropped here, since the graph of apps reports them.
            let mut declared = dialect::read(&object, "", &[], &mut Vec::new());
            declared.allow.extend(&self.declared.allow);
            specs.push(AppDefinition {
                application,
                argocd_cluster: self.argocd_cluster.to_owned(),
                object,
                set: Some(self.object.clone()),
                declared,
                through_plugin: false,
            });
        }
        let lacks_clusters = expansion.uses_clusters && clusters.is_empty() && expansion.is_whole;
        if lacks_clusters && specs.is_empty() {
            let message = format!(
                "ApplicationSet/{} generates no app for the clusters that are known",
                key.name
            );
            let finding = Finding::warning(Code::NotExpanded, message).at(self.object.span());
            findings.push(finding.help("give Argo CD's cluster Secrets with `--clusters FILE`"));
        }
        Generated {
            is_whole: expansion.is_whole && !(lacks_clusters && specs.is_empty()),
            specs,
            findings,
            touched: expansion.touched,
        }
    }
}

fn read_application(object: &Object, key: AppKey) -> Application {
    let mut application = Application::read(object.root());
    application.metadata.key = key;
    // A manifest that was saved from a cluster may name a set that is not in the repository.
    application.metadata.owner_references.clear();
    application
}
