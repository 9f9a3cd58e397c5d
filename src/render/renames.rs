//! What a renderer did to the names that users wrote.

use std::collections::HashMap;

/// What Kustomize did to names, so that references written against a base still hold.
#[derive(Clone, Debug, Default)]
pub struct Renames {
    /// For each kustomization, the whole prefix and suffix that its objects end up with.
    pub affixes: Vec<(String, String)>,
    /// Each `namespace` that a kustomization sets.
    pub namespaces: Vec<String>,
    /// By an object's kind, namespace and name in the output.
    former_namespaces: HashMap<[String; 3], Vec<String>>,
}

impl Renames {
    /// Each namespace that an object has been in, with an empty one for none. For a Namespace, each
    /// name that it has had. `None` if no local file shows the object, as with a remote base.
    pub fn former_namespaces(&self, kind: &str, namespace: &str, name: &str) -> Option<&[String]> {
        let key = [kind, namespace, name].map(str::to_owned);
        self.former_namespaces.get(&key).map(Vec::as_slice)
    }

    pub fn add_former_namespaces(
        &mut self,
        kind: &str,
        namespace: &str,
        name: &str,
        former: Vec<String>,
    ) {
        let key = [kind, namespace, name].map(str::to_owned);
        self.former_namespaces
            .entry(key)
            .or_default()
            .extend(former);
    }

    pub fn add_affixes(&mut self, prefix: &str, suffix: &str) {
        if prefix.is_empty() && suffix.is_empty() {
            return;
        }
        let affixes = (prefix.to_owned(), suffix.to_owned());
        if !self.affixes.contains(&affixes) {
            self.affixes.push(affixes);
        }
    }

    pub fn add_namespace(&mut self, namespace: &str) {
        if !self.namespaces.iter().any(|known| known == namespace) {
            self.namespaces.push(namespace.to_owned());
        }
    }
}
