//! The items of `wait-for` and `installs-crds`, and the gates that come of them.

use super::Id;
use super::declared::Written;
use crate::argocd::kinds::KindName;

/// `RESOURCE/[NAMESPACE/]NAME [CONDITION]`
#[derive(Clone, Debug)]
pub struct Wait {
    pub kind: KindName,
    pub namespace: Option<String>,
    pub name: String,
    /// A value of `kubectl wait --for`.
    pub condition: Option<String>,
}

/// `plural.group`, or `Kind=plural.group`.
#[derive(Clone, Debug)]
pub struct CrdName {
    pub kind: Option<String>,
    pub plural: String,
    pub group: String,
}

/// A hook Job that waits for one item in one phase.
pub struct Gate {
    pub id: Id,
    pub waiters: Vec<Written<Id>>,
    /// The objects of this app without which it can't pass.
    pub targets: Vec<Id>,
    /// The item of the `wait-for` setting that asked for it. It is then ahead of everything.
    pub whole_app: Option<String>,
}

/// Whether a word can be a name in Kubernetes, and so can't be taken for a flag or a variable on a command line.
pub fn is_name(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_alphanumeric())
        && word.len() <= 253
        && word
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "-._:".contains(c))
}

impl Wait {
    pub fn parse(text: &str) -> Result<Self, String> {
        let text = text.strip_prefix("- ").unwrap_or(text);
        let (target, condition) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
        let parts: Vec<&str> = target.split('/').collect();
        let (kind, namespace, name) = match parts[..] {
            _ if target.contains(',') => return Err("write one item a line".to_owned()),
            _ if !parts.iter().all(|part| is_name(part)) => {
                return Err(
                    "name one object, with no glob or variable: `RESOURCE/[NAMESPACE/]NAME`"
                        .to_owned(),
                );
            }
            [kind, name] => (kind, None, name),
            [kind, namespace, name]
                if !namespace.contains(|c: char| c.is_ascii_uppercase() || "._:".contains(c)) =>
            {
                (kind, Some(namespace.to_owned()), name)
            }
            _ => {
                return Err(
                    "write `RESOURCE/[NAMESPACE/]NAME [CONDITION]`, as in `Deployment/ops/proxy`"
                        .to_owned(),
                );
            }
        };
        let condition = Some(condition.trim())
            .filter(|condition| !condition.is_empty())
            .map(self::condition)
            .transpose()?;
        Ok(Self {
            kind: KindName::parse(kind),
            namespace,
            name: name.to_owned(),
            condition,
        })
    }
}

fn condition(text: &str) -> Result<String, String> {
    let text = text.strip_prefix("--for=").unwrap_or(text);
    if let Some(rest) = text.strip_prefix("jsonpath=") {
        // Examples quote the path for a shell. No shell runs here.
        let rest = match rest
            .strip_prefix('\'')
            .and_then(|quoted| quoted.rsplit_once('\''))
        {
            Some((path, value)) => format!("{path}{value}"),
            None => rest.to_owned(),
        };
        let closed = |(path, value): (&str, &str)| {
            path.len() > 1 && (value.is_empty() || value.len() > 1 && value.starts_with('='))
        };
        if (rest.starts_with('{') && rest.rsplit_once('}').is_some_and(closed))
            || (rest.starts_with('.') && !rest.ends_with('='))
        {
            return Ok(format!("jsonpath={rest}"));
        }
    }
    let named = text
        .strip_prefix("condition=")
        .map(|rest| rest.split_once('=').unwrap_or((rest, "True")));
    let is_state =
        |state: &str| ["true", "false", "unknown"].contains(&state.to_lowercase().as_str());
    if matches!(text, "create" | "delete")
        || named.is_some_and(|(name, state)| name.split('/').all(is_name) && is_state(state))
    {
        return Ok(text.to_owned());
    }
    Err(format!(
        "`{text}` is no condition; write `condition=Ready`, `jsonpath={{.status.phase}}=Running`, `create` or `delete`"
    ))
}

impl CrdName {
    pub fn parse(text: &str) -> Result<Self, String> {
        let (kind, name) = text.split_once('=').map_or((None, text), |(kind, name)| {
            (Some(kind.trim()), name.trim())
        });
        let valid = is_name(name) && name == name.to_lowercase() && kind.is_none_or(is_name);
        match name.split_once('.').filter(|(_, group)| valid && group.contains('.')) {
            Some((plural, group)) => {
                Ok(Self { kind: kind.map(str::to_owned), plural: plural.to_owned(), group: group.to_owned() })
            }
            None => {
                Err("name the CRD as `plural.group` or `Kind=plural.group`, as in `widgets.example.com`".to_owned())
            }
        }
    }
}
