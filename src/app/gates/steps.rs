//! The kubectl commands of one gate, in order.

use super::target::Target;
use crate::declare::wait::ROLLOUT;

pub struct KubectlCommand {
    /// The name of the container, which Argo CD's UI shows.
    pub name: String,
    pub args: Vec<String>,
}

/// The kubectl commands that wait for a target. `awaits_rollout` adds `rollout status` after those
/// for its conditions.
pub fn steps(target: &Target, awaits_rollout: bool) -> Vec<KubectlCommand> {
    let mut steps = Vec::new();
    if let Some(source) = &target.type_source
        && !source.is_served
    {
        let object = format!("{}/{}", source.resource, source.name);
        for condition in ["create", source.condition] {
            steps.push(KubectlCommand {
                name: format!("type-{}", state(condition)),
                args: arguments(&object, "", condition),
            });
        }
    }
    let object = format!("{}/{}", target.resource, target.name);
    let namespace = target.namespace.as_deref().unwrap_or_default();
    let conditions = target.conditions.iter().map(String::as_str);
    for condition in conditions.chain(awaits_rollout.then_some(ROLLOUT)) {
        let subject = match condition {
            "create" | "delete" => "object",
            _ => "until",
        };
        steps.push(KubectlCommand {
            name: format!("{subject}-{}", state(condition)),
            args: arguments(&object, namespace, condition),
        });
    }
    steps
}

fn arguments(object: &str, namespace: &str, condition: &str) -> Vec<String> {
    // `kubectl wait` can't compare one count of replicas with another. `kubectl rollout status`
    // compares the same ones as Argo CD's health checks.
    let mut args = match condition {
        ROLLOUT => vec!["rollout".to_owned(), "status".to_owned(), object.to_owned()],
        _ => vec![
            "wait".to_owned(),
            object.to_owned(),
            format!("--for={condition}"),
        ],
    };
    if !namespace.is_empty() {
        args.push(format!("--namespace={namespace}"));
    }
    args
}

/// A condition as part of a container's name: `exists`, `healthy`.
fn state(condition: &str) -> String {
    let state = match condition {
        "create" => "exists",
        "delete" => "gone",
        ROLLOUT => "rolled-out",
        _ => match condition.strip_prefix("condition=") {
            Some(state) => state,
            None => condition.rsplit_once("}=").map_or("", |(_, value)| value),
        },
    };
    let words = state
        .split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty());
    let state = words.collect::<Vec<_>>().join("-").to_lowercase();
    if state.is_empty() || state.len() > 50 {
        return "condition".to_owned();
    }
    state
}
