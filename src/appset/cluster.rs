//! A cluster that Argo CD knows, from its Secret.

use std::collections::BTreeMap;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use crate::k8s::kind::LAST_APPLIED;
use crate::k8s::selector;
use crate::yaml::Value;

const SECRET_TYPE: &str = "argocd.argoproj.io/secret-type";
/// These annotations hold a copy of the whole Secret.
const COPIES: [&str; 2] = [LAST_APPLIED, "kapp.k14s.io/original"];

#[derive(Clone, Debug)]
pub struct Cluster {
    pub name: String,
    pub server: String,
    pub project: String,
    pub labels: BTreeMap<String, String>,
    pub annotations: BTreeMap<String, String>,
}

impl Cluster {
    /// `None` unless it is a Secret that is labelled as a cluster's. Its `config` is never read.
    pub fn from_secret(secret: Value) -> Option<Self> {
        let labels = strings(secret.at("metadata.labels"));
        let is_secret =
            secret.text_at("kind") == Some("Secret") && secret.text_at("apiVersion") == Some("v1");
        if !is_secret || labels.get(SECRET_TYPE)? != "cluster" {
            return None;
        }
        let mut annotations = strings(secret.at("metadata.annotations"));
        annotations.retain(|key, _| !COPIES.contains(&key.as_str()));

        let data = secret.get("data").map(Value::to_json).unwrap_or_default();
        let field = |key| {
            let plain = secret.get("stringData").and_then(|data| data.text_at(key));
            match plain {
                Some(text) => Some(text.to_owned()),
                None => decode(data[key].as_str().filter(|text| !text.is_empty())?),
            }
        };
        Some(Self {
            name: field("name").unwrap_or_default(),
            server: field("server").unwrap_or_default(),
            project: field("project").unwrap_or_default(),
            labels,
            annotations,
        })
    }
}

fn strings(map: Option<Value>) -> BTreeMap<String, String> {
    let pairs = selector::pairs(map).into_iter();
    pairs
        .map(|(key, value)| (key.to_owned(), value.to_owned()))
        .collect()
}

fn decode(text: &str) -> Option<String> {
    let bytes = BASE64_STANDARD.decode(text.replace(['\r', '\n'], ""));
    String::from_utf8(bytes.ok()?).ok()
}
