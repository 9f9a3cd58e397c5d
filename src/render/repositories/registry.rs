//! Asks an OCI registry what a source's revision means. Helm can't tell: it knows no tag such as
//! `latest`, and in a range it passes over `v1.2.3`.

use std::fs;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::Value as Json;
use ureq::http::{Response, StatusCode};
use ureq::{Agent, Body};

use super::url::Cause;
use crate::argocd::version;
use crate::render::helm_repositories;
use crate::system::cache::content_digest;
use crate::system::environment::Purpose;
use crate::system::http::{self, Proxies};
use crate::system::program::{self, Limits};

const MANIFEST_TYPE: &str = "application/vnd.oci.image.manifest.v1+json";
/// How many pages a list of tags may have.
const MOST_PAGES: usize = 200;

/// What the user's environment says about reaching servers.
#[derive(Clone, Default)]
pub struct Network {
    pub proxies: Proxies,
    /// Docker's `config.json`, which may have the credentials of registries.
    pub docker_config: Option<PathBuf>,
}

pub struct Artifact<'a> {
    host: &'a str,
    /// Its path in the registry.
    name: String,
    network: &'a Network,
    /// A directory to run programs in.
    work: &'a Path,
    /// The `Authorization` header, once the registry has asked for one.
    authorization: Option<String>,
}

impl<'a> Artifact<'a> {
    /// `registry` is a host, which a path may follow.
    pub fn new(registry: &'a str, name: &str, network: &'a Network, work: &'a Path) -> Self {
        let (host, name) = match registry.split_once('/') {
            Some((host, parent)) => (host, format!("{parent}/{name}")),
            None => (registry, name.to_owned()),
        };
        Self {
            host,
            name,
            network,
            work,
            authorization: None,
        }
    }

    /// Like container tools, we use plain HTTP for such a registry.
    pub fn is_on_this_machine(&self) -> bool {
        matches!(self.host.split(':').next(), Some("localhost" | "127.0.0.1"))
    }

    /// Returns a version or a digest that `helm pull` takes.
    pub fn resolve(&mut self, revision: &str, may_be_any_tag: bool) -> Result<String, Cause> {
        if version::range_of_revision(revision).is_none() {
            return match may_be_any_tag {
                true => self.digest_of(revision),
                false => Ok(revision.to_owned()),
            };
        }
        let tags = self.tags()?;
        if may_be_any_tag && tags.iter().any(|tag| tag == revision) {
            return self.digest_of(revision);
        }
        // A tag can't hold a `+`.
        let versions: Vec<String> = tags.iter().map(|tag| tag.replace('_', "+")).collect();
        match version::highest_tag(revision, versions.iter().map(String::as_str)) {
            Some(highest) => self.digest_of(&highest.replace('+', "_")),
            None => Err(Cause::Failed("no tag is in that range".to_owned())),
        }
    }

    fn digest_of(&mut self, tag: &str) -> Result<String, Cause> {
        if let Some((_tag, digest)) = tag.split_once('@') {
            return Ok(digest.to_owned());
        }
        let mut response = self.get(&format!("/v2/{}/manifests/{tag}", self.name))?;
        Ok(content_digest(&response.body_mut().read_to_vec()?))
    }

    fn tags(&mut self) -> Result<Vec<String>, Cause> {
        let mut tags = Vec::new();
        let mut path = format!("/v2/{}/tags/list", self.name);
        for _ in 0..MOST_PAGES {
            let mut response = self.get(&path)?;
            let page = read_json(&mut response)?;
            let listed = page["tags"].as_array().into_iter().flatten();
            tags.extend(listed.filter_map(Json::as_str).map(str::to_owned));
            // The link to the next page is `</v2/…>; rel="next"`, with or without the host.
            let link = header(&response, "link");
            match link.find("/v2/").zip(link.find('>')) {
                Some((start, end)) if start < end => path = link[start..end].to_owned(),
                _ => return Ok(tags),
            }
        }
        Err(Cause::Failed("it has too many tags".to_owned()))
    }

    fn get(&mut self, path: &str) -> Result<Response<Body>, Cause> {
        let url = match self.host {
            host if self.is_on_this_machine() => format!("http://{host}{path}"),
            "docker.io" => format!("https://registry-1.docker.io{path}"),
            host => format!("https://{host}{path}"),
        };
        let client = http::client(&url, &self.network.proxies, None)?;
        let mut response = send(&client, &url, self.authorization.as_deref())?;
        if response.status() == StatusCode::UNAUTHORIZED {
            self.authorization = self.log_in(header(&response, "www-authenticate"))?;
            response = send(&client, &url, self.authorization.as_deref())?;
        }
        if !response.status().is_success() {
            return Err(http::Error::StatusCode(response.status().as_u16()).into());
        }
        Ok(response)
    }

    /// Answers a challenge, such as `Bearer realm="https://…",service="…"`.
    fn log_in(&self, challenge: &str) -> Result<Option<String>, Cause> {
        let basic = self.credentials().map(|it| format!("Basic {it}"));
        let parameter = |name: &str| {
            let (_, rest) = challenge.split_once(&format!("{name}=\""))?;
            rest.split('"').next()
        };
        let is_bearer = challenge.to_lowercase().starts_with("bearer");
        let Some(realm) = parameter("realm").filter(|_| is_bearer) else {
            return Ok(basic);
        };
        let mut request = http::client(realm, &self.network.proxies, None)?
            .get(realm)
            .query("service", parameter("service").unwrap_or(self.host))
            .query("scope", format!("repository:{}:pull", self.name));
        if let Some(basic) = basic {
            request = request.header("authorization", basic);
        }
        let answer = read_json(&mut request.call()?)?;
        let token = answer["token"].as_str().or(answer["access_token"].as_str());
        Ok(token.map(|token| format!("Bearer {token}")))
    }

    /// The user and password in Base64, from where Helm takes them: its own file, and then Docker's.
    fn credentials(&self) -> Option<String> {
        let server = match self.host {
            "docker.io" | "registry-1.docker.io" => "https://index.docker.io/v1/",
            host => host,
        };
        let own = helm_repositories::path_of("HELM_REGISTRY_CONFIG", self.work, self.work);
        let of_docker = self.network.docker_config.clone();
        let files: Vec<PathBuf> = own.into_iter().chain(of_docker).collect();
        files.iter().find_map(|file| {
            let config: Json = serde_json::from_slice(&fs::read(file).ok()?).ok()?;
            let helper = config["credHelpers"][server].as_str();
            match helper.or(config["credsStore"].as_str()) {
                Some(helper) => ask_helper(helper, server),
                None => Some(config["auths"][server]["auth"].as_str()?.to_owned()),
            }
        })
    }
}

fn send(client: &Agent, url: &str, authorization: Option<&str>) -> Result<Response<Body>, Cause> {
    let mut request = client.get(url).header("accept", MANIFEST_TYPE);
    if let Some(authorization) = authorization {
        request = request.header("authorization", authorization);
    }
    Ok(request
        .config()
        .http_status_as_error(false)
        .build()
        .call()?)
}

fn header<'r>(response: &'r Response<Body>, name: &str) -> &'r str {
    let value = response.headers().get(name);
    value.and_then(|it| it.to_str().ok()).unwrap_or_default()
}

fn read_json(response: &mut Response<Body>) -> Result<Json, Cause> {
    serde_json::from_slice(&response.body_mut().read_to_vec()?)
        .map_err(|_| Cause::Failed("the registry's answer is not JSON".to_owned()))
}

/// Asks one of Docker's credential helpers.
fn ask_helper(helper: &str, server: &str) -> Option<String> {
    let mut input = tempfile::tempfile().ok()?;
    input.write_all(server.as_bytes()).ok()?;
    input.rewind().ok()?;
    let mut command = program::command(&format!("docker-credential-{helper}"), Purpose::Fetch);
    let output = program::run(command.arg("get").stdin(input), Limits::QUERY).ok()?;
    let answer: Json = serde_json::from_slice(&output.stdout).ok()?;
    let (user, password) = (answer["Username"].as_str()?, answer["Secret"].as_str()?);
    Some(BASE64_STANDARD.encode(format!("{user}:{password}")))
}
