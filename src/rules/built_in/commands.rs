//! What a pod's command lines and variables name: the Services that it calls, and for a Job the
//! objects that it may work on.

use std::collections::BTreeMap;

use crate::k8s::hosts::{self, Host};
use crate::k8s::kind::{JOB, SERVICE};
use crate::rules::profile::{IfBroken, Need, ObjectFacts, ObjectName, Profile, Provision, Target};
use crate::rules::rule::{BuiltIn, BuiltInRules};
use crate::yaml::Value;

/// How many hosts of one pod are read. One that names more is listing them.
const MOST_HOSTS: usize = 100;

const CERTIFICATE_MARKS: [&str; 6] = [
    "certgen",
    "cfssl",
    "openssl req",
    "subjectAltName",
    "--dns-name",
    "--secret-name",
];

/// The text of one container.
struct Container {
    is_init: bool,
    /// Whether the container names hosts only to put them in a certificate, and calls none.
    makes_certificate: bool,
    command_line: String,
    /// As `NAME=value` lines.
    variables: String,
}

pub fn read(rules: &BuiltInRules, facts: ObjectFacts, profile: &mut Profile) {
    let Some(pod) = facts.pod else {
        return;
    };
    let containers = containers(pod.template(facts.object));

    // A server may well start without what it calls. A Job can't finish, and an init container
    // that names a host is there to wait for it.
    let mut called: BTreeMap<Host, IfBroken> = BTreeMap::new();
    for container in containers
        .iter()
        .filter(|container| !container.makes_certificate)
    {
        // Many containers get the same variables, and each uses only some.
        for (text, is_wait, if_needed) in [
            (&container.command_line, container.is_init, IfBroken::Warn),
            (&container.variables, false, IfBroken::Likely),
        ] {
            let if_broken = match (pod.starts, is_wait || !pod.serves) {
                (true, true) => if_needed,
                (true, false) => IfBroken::Note,
                (false, _) => IfBroken::Harmless,
            };
            for host in hosts::find(text) {
                let known = called.entry(host).or_insert(if_broken);
                *known = if_broken.min(*known);
            }
        }
    }
    for (host, if_broken) in called.into_iter().take(MOST_HOSTS) {
        let service = ObjectName::new(
            SERVICE,
            host.namespace.unwrap_or(facts.namespace),
            host.service,
        );
        profile.needs.push(Need::new(
            &rules[BuiltIn::ServiceHost],
            Target::Host(service),
            if_broken,
        ));
    }
    if facts.is(&JOB) {
        profile
            .provides
            .push(Provision::CommandWords(words(&containers)));
    }
}

fn containers(template: Value) -> Vec<Container> {
    let mut containers = Vec::new();
    for (path, is_init) in [("spec.containers", false), ("spec.initContainers", true)] {
        for container in template.all(path) {
            let arguments = [container.all("command"), container.all("args")].concat();
            let arguments: Vec<&str> = arguments.into_iter().filter_map(Value::text).collect();
            let mut variables = String::new();
            for variable in container.all("env") {
                if let (Some(name), Some(value)) =
                    (variable.text_at("name"), variable.text_at("value"))
                {
                    variables.extend([name, "=", value, "\n"]);
                }
            }
            let command_line = arguments.join(" ");
            let image = container.text_at("image").unwrap_or_default();
            let makes_certificate = CERTIFICATE_MARKS
                .iter()
                .any(|mark| command_line.contains(mark) || image.contains(mark));
            containers.push(Container {
                is_init,
                makes_certificate,
                command_line,
                variables,
            });
        }
    }
    containers
}

/// Sorted, each once.
fn words(containers: &[Container]) -> Vec<String> {
    let is_separator = |c: char| !c.is_alphanumeric() && !"-.".contains(c);
    let mut words = Vec::new();
    for container in containers {
        for text in [&container.command_line, &container.variables] {
            words.extend(text.split(is_separator).filter(|word| !word.is_empty()));
        }
    }
    words.sort_unstable();
    words.dedup();
    words.into_iter().map(str::to_owned).collect()
}
