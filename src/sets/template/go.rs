//! The style with `goTemplate`, which `gotmpl` parses and runs.

use std::fmt;

use gotmpl::parse::Parser;
use gotmpl::{MissingKey, Template, TemplateError, Value};

use super::rewrite::Rewriter;
use super::runtime::Shared;
use crate::sets::budget;
use crate::sets::fault::{Fault, Outcome};
use crate::sets::values::Dict;

/// No `define` can have this name.
const MAIN: &str = "\0";

pub struct GoTemplate {
    template: Template,
    runtime: Shared,
}

impl GoTemplate {
    pub fn parse(text: &str, runtime: &Shared) -> Outcome<Self> {
        let parsed = Parser::new(text, "{{", "}}").and_then(Parser::parse);
        let (mut main, definitions) = parsed.map_err(|error| Fault::refused(error.to_string()))?;

        let mut rewriter = Rewriter::default();
        // The budget bounds loops, over all templates of the set.
        let mut template = Template::new("").max_range_iters(0);
        for mut definition in definitions {
            rewriter.list(&mut definition.body);
            template = template.add_parse_tree(&definition.name, definition.body);
        }
        rewriter.list(&mut main);
        let functions = runtime.functions(&rewriter.called)?;
        Ok(Self {
            template: template.add_parse_tree(MAIN, main).funcs(functions),
            runtime: runtime.clone(),
        })
    }

    pub fn render(&self, parameters: &Dict, missing_key: MissingKey) -> Outcome<String> {
        self.runtime.lock().missing_key = missing_key;
        let mut out = Bounded(String::new());
        let data = Value::Map(parameters.clone());
        match self.template.execute_template_fmt(&mut out, MAIN, &data) {
            Ok(()) => Ok(out.0),
            Err(TemplateError::Write) => Err(budget::too_large()),
            Err(TemplateError::RecursionLimit) => Err(budget::too_deep()),
            Err(error) => {
                let fault = self.runtime.lock().fault.take();
                Err(fault.unwrap_or_else(|| Fault::refused(error.to_string())))
            }
        }
    }
}

struct Bounded(String);

impl fmt::Write for Bounded {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        budget::check_size(self.0.len() + text.len()).map_err(|_| fmt::Error)?;
        self.0.push_str(text);
        Ok(())
    }
}
