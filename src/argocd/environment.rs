//! What Argo CD tells a plugin through its environment.

use std::collections::BTreeMap;

#[derive(Clone, Debug, Default)]
pub struct Environment(BTreeMap<String, String>);

impl Environment {
    pub fn of_process() -> Self {
        let text = std::env::vars_os()
            .filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
        Self(
            text.filter(|(name, _)| name.starts_with("ARGOCD_") || name.starts_with("KUBE_"))
                .collect(),
        )
    }

    /// Argo CD sets a variable to the empty string where it has no value.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.get_even_empty(name).filter(|value| !value.is_empty())
    }

    pub fn get_even_empty(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    pub fn set(&mut self, name: &str, value: &str) {
        self.0.insert(name.to_owned(), value.to_owned());
    }
}

/// Replaces `$NAME` and `${NAME}` by Go's rules, as Argo CD does: `$$` is `$`, and an unknown name vanishes.
pub fn expand<'a>(text: &str, value: impl Fn(&str) -> Option<&'a str>) -> String {
    let (mut out, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once('$') {
        out.push_str(before);
        let (name, next) = match after.strip_prefix('{') {
            Some(inner) => inner.split_once('}').unwrap_or(("", inner)),
            None if after.starts_with(|c: char| c.is_ascii_digit() || "*#$@!?-".contains(c)) => {
                after.split_at(1)
            }
            None => match after
                .find(|c: char| !c.is_ascii_alphanumeric() && c != '_')
                .unwrap_or(after.len())
            {
                0 => ("$", after),
                length => after.split_at(length),
            },
        };
        out.push_str(if name == "$" {
            "$"
        } else {
            value(name).unwrap_or_default()
        });
        rest = next;
    }
    out + rest
}

#[cfg(test)]
mod tests {
    #[test]
    fn variables_expand_as_in_go() {
        let cases = [
            ("$A-${A}b $Ab.", "x-xb ."),
            ("$$A $ é$é $", "$A $ é$é $"),
            ("$2a$10 $?", "a0 "),
            ("${} ${A", " A"),
        ];
        for (text, expanded) in cases {
            assert_eq!(
                super::expand(text, |name| (name == "A").then_some("x")),
                expanded
            );
        }
    }
}
