//! A small client of the API server. Objects are named by labels: `Kind/name`,
//! `Kind.group/namespace/name`.

use std::io::{BufRead, BufReader};

use serde_json::{Value, json};
use ureq::http::Request;

use super::wait::{PATIENCE, eventually};
use crate::support::objects::object;

#[derive(Clone)]
pub struct Api {
    agent: ureq::Agent,
    url: String,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{request}: {code}: {body}")]
    Refused {
        request: String,
        code: u16,
        body: String,
    },
    #[error(transparent)]
    Transport(#[from] ureq::Error),
}

impl Api {
    pub fn new(port: u16) -> Self {
        let config = ureq::Agent::config_builder()
            .proxy(None)
            .http_status_as_error(false);
        Self {
            agent: config.timeout_recv_response(Some(PATIENCE)).build().into(),
            url: format!("http://127.0.0.1:{port}"),
        }
    }

    /// `PATCH` is a JSON merge patch.
    pub fn request(&self, method: &str, path: &str, body: Option<&Value>) -> Result<Value, Error> {
        let format = if method == "PATCH" {
            "application/merge-patch+json"
        } else {
            "application/json"
        };
        let request = Request::builder()
            .method(method)
            .uri(format!("{}{path}", self.url));
        let request = request
            .header("Content-Type", format)
            .body(body.map(Value::to_string).unwrap_or_default());
        let mut response = self.agent.run(request.unwrap())?;
        let body = response.body_mut().read_to_string()?;
        if !response.status().is_success() {
            return Err(Error::Refused {
                request: format!("{method} {path}"),
                code: response.status().as_u16(),
                body,
            });
        }
        Ok(serde_json::from_str(&body).unwrap_or(Value::String(body)))
    }

    /// The events of a collection, starting with what is in it, until the server goes away.
    pub fn watch(&self, path: &str) -> Result<impl Iterator<Item = Value>, Error> {
        let response = self
            .agent
            .get(format!("{}{path}?watch=true", self.url))
            .call()?;
        let lines = BufReader::new(response.into_body().into_reader()).lines();
        Ok(lines.map_while(|line| serde_json::from_str(&line.ok()?).ok()))
    }

    /// Fails on a field that the server does not know.
    pub fn try_create(&self, object: &Value) -> Result<Value, Error> {
        self.request(
            "POST",
            &format!("{}?fieldValidation=Strict", collection(object)),
            Some(object),
        )
    }

    #[track_caller]
    pub fn create(&self, object: &Value) -> Value {
        self.try_create(object)
            .unwrap_or_else(|error| panic!("{error}"))
    }

    /// Creates a CRD, and waits until it is served.
    #[track_caller]
    pub fn install(&self, crd: &Value) {
        self.create(crd);
        let [group, plural] = ["/spec/group", "/spec/names/plural"]
            .map(|at| crd.pointer(at).unwrap().as_str().unwrap());
        let version = crd["spec"]["versions"][0]["name"].as_str().unwrap();
        eventually(|| self.request("GET", &format!("/apis/{group}/{version}/{plural}"), None));
    }

    /// A token of a ServiceAccount, which may be tied to the life of a pod.
    pub fn token(
        &self,
        namespace: &str,
        account: &str,
        pod: Option<&str>,
    ) -> Result<String, Error> {
        let bound = pod.map(|name| json!({"apiVersion": "v1", "kind": "Pod", "name": name}));
        let path = format!("/api/v1/namespaces/{namespace}/serviceaccounts/{account}/token");
        let answer = self.request(
            "POST",
            &path,
            Some(&json!({"spec": {"boundObjectRef": bound}})),
        )?;
        Ok(answer["status"]["token"].as_str().unwrap().to_owned())
    }

    #[track_caller]
    pub fn find(&self, label: &str) -> Option<Value> {
        match self.request("GET", &path(&named(label)), None) {
            Ok(object) => Some(object),
            Err(Error::Refused { code: 404, .. }) => None,
            Err(error) => panic!("{error}"),
        }
    }

    #[track_caller]
    pub fn get(&self, label: &str) -> Value {
        self.find(label).unwrap_or_else(|| panic!("no {label}"))
    }

    /// The objects that match a label with wildcards in its name.
    #[track_caller]
    pub fn list(&self, label: &str) -> Vec<Value> {
        let pattern = named(label);
        let name = wildmatch::WildMatch::new(crate::support::name(&pattern));
        let list = self.request("GET", &collection(&pattern), None).unwrap();
        items(&list["items"])
            .iter()
            .filter(|item| name.matches(crate::support::name(item)))
            .cloned()
            .collect()
    }

    /// Waits until the object exists and passes the test.
    #[track_caller]
    pub fn until(&self, label: &str, test: impl Fn(&Value) -> bool) -> Value {
        eventually(|| match self.find(label) {
            Some(object) if test(&object) => Ok(object),
            Some(object) => Err(format!("{label} has the status {:#}", object["status"])),
            None => Err(format!("no {label}")),
        })
    }

    #[track_caller]
    pub fn until_gone(&self, label: &str) {
        eventually(|| {
            self.find(label).map_or(Ok(()), |object| {
                Err(format!("{label} is still there: {object}"))
            })
        });
    }

    #[track_caller]
    pub fn patch(&self, label: &str, patch: &Value) -> Value {
        self.request("PATCH", &path(&named(label)), Some(patch))
            .unwrap()
    }

    #[track_caller]
    pub fn delete(&self, label: &str) {
        self.request(
            "DELETE",
            &path(&named(label)),
            Some(&json!({"propagationPolicy": "Background"})),
        )
        .unwrap();
    }
}

/// The least object that a label stands for, in the version that the server has.
pub fn named(label: &str) -> Value {
    let mut object = object(label);
    if object["apiVersion"] == "argoproj.io/v1" {
        object["apiVersion"] = "argoproj.io/v1alpha1".into();
    }
    object
}

pub fn plural(kind: &str) -> String {
    if let Some(start) = kind.strip_suffix("Policy") {
        return start.to_lowercase() + "policies";
    }
    kind.to_lowercase() + if kind.ends_with('s') { "es" } else { "s" }
}

fn collection(object: &Value) -> String {
    let version = object["apiVersion"].as_str().unwrap();
    let root = if version == "v1" { "api" } else { "apis" };
    let scope = object["metadata"]["namespace"]
        .as_str()
        .map(|name| format!("/namespaces/{name}"))
        .unwrap_or_default();
    format!(
        "/{root}/{version}{scope}/{}",
        plural(object["kind"].as_str().unwrap())
    )
}

pub fn path(object: &Value) -> String {
    format!("{}/{}", collection(object), crate::support::name(object))
}

/// The items of a list that may be absent.
pub fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

pub fn has_condition(object: &Value, name: &str) -> bool {
    items(&object["status"]["conditions"])
        .iter()
        .any(|one| one["type"] == name && one["status"] == "True")
}
