//! Fills parameters into the strings of one set, in either of Argo CD's two styles, and keeps count
//! of the cost.

use std::collections::HashMap;

use gotmpl::{MissingKey, Value};
use serde_json::{Map, Value as Json};

use super::budget::{self, Cause, Fault, Outcome};
use super::go::{GoTemplate, Shared};
use super::values::{self, Dict, Entries, Merge, Winner};
use crate::k8s::json;
use crate::limits;

pub struct Renderer {
    pub is_go: bool,
    missing_key: MissingKey,
    /// Each string is parsed once.
    parsed: HashMap<String, GoTemplate>,
    runtime: Shared,
    kept_bytes: usize,
}

impl Renderer {
    pub fn new(spec: &Json) -> Outcome<Self> {
        let is_go = spec["goTemplate"] == true;
        let mut missing_key = MissingKey::Invalid;
        for option in json::items(&spec["goTemplateOptions"])
            .iter()
            .map(json::text)
        {
            match option.strip_prefix("missingkey=").map(str::parse) {
                Some(Ok(choice)) => missing_key = choice,
                _ if is_go => {
                    let message = "the only option is `missingkey=error`, `zero` or `default`";
                    return Err(Fault::refused(message).at_text(option));
                }
                _ => {}
            }
        }
        Ok(Self {
            is_go,
            missing_key,
            parsed: HashMap::new(),
            runtime: Shared::default(),
            kept_bytes: 0,
        })
    }

    pub fn render(&mut self, template: &str, parameters: &Dict) -> Outcome<String> {
        self.render_with(template, parameters, self.missing_key)
    }

    /// Leaves a template as it is if it needs a parameter that is not there.
    pub fn render_or_keep(&mut self, template: &str, parameters: &Dict) -> Outcome<String> {
        match self.render_with(template, parameters, MissingKey::Error) {
            Err(fault) if fault.cause == Cause::MissingKey => Ok(template.to_owned()),
            result => result,
        }
    }

    /// Renders every string and key. A key whose value is null is dropped, as in Argo CD.
    pub fn render_all(&mut self, value: &Json, parameters: &Dict) -> Outcome<Json> {
        self.spend(budget::ITEM_BYTES)?;
        match value {
            Json::String(template) => Ok(self.render(template, parameters)?.into()),
            Json::Array(items) => items
                .iter()
                .map(|item| self.render_all(item, parameters))
                .collect(),
            Json::Object(map) => {
                let mut rendered = Map::new();
                for (key, value) in map.iter().filter(|(_, value)| !value.is_null()) {
                    let value = self.render_all(value, parameters)?;
                    rendered.insert(self.render(key, parameters)?, value);
                }
                Ok(rendered.into())
            }
            other => Ok(other.clone()),
        }
    }

    pub fn spend(&mut self, bytes: usize) -> Outcome<()> {
        self.runtime.lock().budget.spend(bytes)
    }

    /// Aliases may make YAML much larger than its text.
    pub fn read_yaml(&mut self, bytes: impl Into<Vec<u8>>) -> Outcome<Json> {
        let json = values::first_document(bytes)?;
        self.spend(budget::json_size(&json))?;
        Ok(json)
    }

    /// Counts a value that will stay in memory.
    pub fn keep(&mut self, value: &Json) -> Outcome<()> {
        self.kept_bytes += budget::json_size(value);
        if self.kept_bytes > limits::INPUT_BYTES {
            let message = format!("its apps take more than {} MiB", limits::INPUT_BYTES >> 20);
            return Err(Fault::new(Cause::Limit, message));
        }
        Ok(())
    }

    /// Overrides parameters of Go templates with others.
    pub fn merge(&mut self, target: &Dict, source: &Dict, in_place: bool) -> Outcome<Dict> {
        let runtime = &mut *self.runtime.lock();
        let mut merge = Merge {
            winner: Winner::Source,
            in_place,
            changes: &mut runtime.changes,
            budget: &mut runtime.budget,
        };
        merge.run(target, source)
    }

    /// A value as it is after what templates and merges have done to it.
    pub fn newest(&self, value: &Value) -> Value {
        self.runtime.lock().changes.shallow(value)
    }

    fn render_with(
        &mut self,
        template: &str,
        parameters: &Dict,
        missing_key: MissingKey,
    ) -> Outcome<String> {
        let result = if !template.contains("{{") {
            Ok(template.to_owned())
        } else if self.is_go {
            self.render_go(template, parameters, missing_key)
        } else {
            render_plain(template, parameters)
        };
        let text = result.map_err(|fault| fault.at_text(template))?;
        self.spend(text.len())?;
        Ok(text)
    }

    fn render_go(
        &mut self,
        template: &str,
        parameters: &Dict,
        missing_key: MissingKey,
    ) -> Outcome<String> {
        if !self.parsed.contains_key(template) {
            // A matrix can make new templates, and a parsed one is much larger than its text.
            self.spend(template.len() * budget::ITEM_BYTES + (8 << 10))?;
            let parsed = GoTemplate::parse(template, &self.runtime)?;
            self.parsed.insert(template.to_owned(), parsed);
        }
        self.parsed[template].render(parameters, missing_key)
    }
}

pub fn render_plain(template: &str, parameters: &Entries) -> Outcome<String> {
    let has_tag = |line: &str| {
        line.split_once("{{")
            .is_some_and(|(_, rest)| rest.contains("}}"))
    };
    if !template.split('\n').any(has_tag) {
        return Ok(template.to_owned());
    }
    let mut out = String::new();
    let mut rest = template;
    while let Some((before, opened)) = rest.split_once("{{") {
        let Some((tag, after)) = opened.split_once("}}") else {
            return Err(Fault::refused("a `{{` is never closed"));
        };
        out += before;
        match parameters.get(tag.trim()) {
            Some(Value::String(value)) if !tag.trim().is_empty() => out += value,
            _ => out.extend(["{{", tag, "}}"]),
        }
        budget::check_size(out.len())?;
        rest = after;
    }
    Ok(out + rest)
}
