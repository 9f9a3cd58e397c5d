//! What is to be written for one object, with the comments that explain it.

use crate::declare::key::Key;

/// What an item rests on.
#[derive(Clone, PartialEq, Eq)]
pub enum Basis {
    /// A rule, a reference or another tool's rule, in words.
    Evidence(String),
    /// Only the old numbers back the item. The text, if any, says which part of it has evidence
    /// too.
    Assumed(Option<String>),
    /// It needs no comment.
    Plain,
}

#[derive(Clone)]
pub struct Item {
    pub text: String,
    pub basis: Basis,
}

#[derive(Clone)]
pub struct Declaration {
    pub key: Key,
    pub items: Vec<Item>,
}

const ASSUMED: &str = "assumed from the old order";

impl Item {
    /// One line, whatever the user's text in it holds.
    pub fn comment(&self) -> Option<String> {
        let text = match &self.basis {
            Basis::Evidence(words) => words.clone(),
            Basis::Assumed(None) => ASSUMED.to_owned(),
            Basis::Assumed(Some(words)) => format!("{ASSUMED}, {words}"),
            Basis::Plain => return None,
        };
        let is_unsafe = |c: char| c.is_control() || ('\u{2028}'..='\u{202e}').contains(&c);
        Some(text.replace(is_unsafe, " "))
    }

    /// As a line of a value, in which references may have comments.
    pub fn as_line(&self) -> String {
        match self.comment() {
            Some(comment) => format!("{}  # {comment}", self.text),
            None => self.text.clone(),
        }
    }
}

impl Declaration {
    pub fn of_one(key: Key, text: &str, basis: Basis) -> Self {
        let text = text.to_owned();
        Self {
            key,
            items: vec![Item { text, basis }],
        }
    }

    /// Whether its items add to those that an object has.
    pub fn is_list(&self) -> bool {
        matches!(self.key, Key::DependsOn | Key::SameWaveAs | Key::Allow)
    }

    pub fn annotation(&self) -> &'static str {
        match self.key {
            Key::DependsOn => "argocd-dag/depends-on",
            Key::SameWaveAs => "argocd-dag/same-wave-as",
            Key::Id => "argocd-dag/id",
            Key::Last => "argocd-dag/last",
            Key::Infer => "argocd-dag/infer",
            Key::Allow => "argocd-dag/allow",
            other => unreachable!("no migration writes `{other}`"),
        }
    }

    pub fn value(&self) -> String {
        let texts: Vec<&str> = self.items.iter().map(|item| &*item.text).collect();
        texts.join(", ")
    }

    /// A line for each distinct comment, which starts with the items that it is about.
    pub fn comments(&self) -> Vec<String> {
        let mut groups: Vec<(String, Vec<&str>)> = Vec::new();
        for item in &self.items {
            let Some(comment) = item.comment() else {
                continue;
            };
            match groups.iter_mut().find(|(other, _)| *other == comment) {
                Some((_, texts)) => texts.push(&item.text),
                None => groups.push((comment, vec![&item.text])),
            }
        }
        let line =
            |(comment, texts): (String, Vec<&str>)| format!("{}: {comment}", texts.join(", "));
        groups.into_iter().map(line).collect()
    }
}
