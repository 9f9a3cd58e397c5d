//! The style with `goTemplate`, which `gotmpl` parses and runs.

use std::fmt;

use gotmpl::parse::{DefineNode, ListNode, Node, Parser};
use gotmpl::{MissingKey, Template, TemplateError, Value};

use super::rewrite::Rewriter;
use super::runtime::Shared;
use crate::sets::budget;
use crate::sets::fault::{Fault, Outcome};
use crate::sets::values::Dict;

/// The name of the main template, which no `define` can have.
const MAIN: &str = "\0";
const MOST_ELSES: usize = 500;

pub struct GoTemplate {
    template: Template,
    runtime: Shared,
}

impl GoTemplate {
    pub fn parse(text: &str, runtime: &Shared) -> Outcome<Self> {
        let (mut main, definitions) = parse_strictly(text)?;
        let mut rewriter = Rewriter::default();
        // The budget bounds loops, over all templates of the set.
        let mut template = Template::new("").max_range_iters(0);
        for mut definition in definitions {
            rewriter.template(&mut definition.body);
            template = template.add_parse_tree(&definition.name, definition.body);
        }
        rewriter.template(&mut main);
        if let Some(name) = rewriter.undefined {
            return Err(Fault::refused(format!("there is no variable `{name}`")));
        }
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

/// `gotmpl` lets an `end` be missing, stops at one too many, and recurses on each `else if`.
fn parse_strictly(text: &str) -> Outcome<(ListNode, Vec<DefineNode>)> {
    if text.matches("else").count() > MOST_ELSES {
        return Err(budget::too_deep());
    }
    let parse = |text: &str| {
        let parsed = Parser::new(text, "{{", "}}").and_then(Parser::parse);
        parsed.map_err(|error| Fault::refused(error.to_string()))
    };
    let parsed = parse(text)?;
    // If they pair up, then what follows the text is at the top level.
    let (longer, _) = parse(&format!("{text} {{{{0}}}}"))?;
    match longer.nodes.last() {
        Some(Node::Action(last)) if last.pos.offset > text.len() => Ok(parsed),
        _ => Err(Fault::refused(
            "each `if`, `range` and `with` must have one `end`",
        )),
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
