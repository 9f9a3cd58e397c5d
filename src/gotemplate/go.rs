//! The style with `goTemplate`, which `gotmpl` parses and runs.
//!
//! Calls of our own are put into the parsed template where `gotmpl` alone would differ from Go or
//! run without bound.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use gotmpl::parse::{
    BranchNode, CommandNode, DefineNode, Expr, ListNode, Node, Number, Parser, PipeNode, Pos,
    SmolStr,
};
use gotmpl::{FuncMap, MissingKey, Template, TemplateError, Value, ValueFunc};

use super::budget::{self, Budget, Cause, Fault, ITEM_BYTES, Outcome};
use super::functions::{self, versions};
use super::values::{self, Changes, Dict, Entries};
use crate::system::panics;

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
        let run = || self.template.execute_template_fmt(&mut out, MAIN, &data);
        match panics::contain(run).ok_or_else(gave_up)? {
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
        let parse = || Parser::new(text, "{{", "}}").and_then(Parser::parse);
        let parsed = panics::contain(parse).ok_or_else(gave_up)?;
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

fn gave_up() -> Fault {
    Fault::unevaluated("the evaluator gave up on this template")
}

struct Bounded(String);

impl fmt::Write for Bounded {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        budget::check_size(self.0.len() + text.len()).map_err(|_| fmt::Error)?;
        self.0.push_str(text);
        Ok(())
    }
}

#[derive(Default)]
struct Rewriter {
    /// The functions that the template itself names.
    pub called: BTreeSet<String>,
    /// A variable that is read outside its scope, which Go refuses even where it never runs.
    pub undefined: Option<SmolStr>,
    scopes: Vec<BTreeSet<SmolStr>>,
    /// How many expressions there have been since the last added call, which charges them to the
    /// budget.
    unpaid: i64,
}

impl Rewriter {
    pub fn template(&mut self, body: &mut ListNode) {
        self.scopes = vec![["$".into()].into()];
        self.list(body);
    }

    fn list(&mut self, list: &mut ListNode) {
        for node in &mut list.nodes {
            match node {
                Node::Action(action) if action.pipe.decl.is_empty() => {
                    self.end_with(PRINT, &mut action.pipe);
                }
                Node::Action(action) => self.end_with(PASS, &mut action.pipe),
                Node::If(branch) | Node::With(branch) => self.branch(PASS, branch),
                Node::Range(branch) => self.branch(RANGE, branch),
                Node::Template(call) => {
                    let pipe = call.pipe.get_or_insert_with(|| pipe(call.pos, Vec::new()));
                    self.end_with(PASS, pipe);
                }
                Node::List(list) => self.list(list),
                Node::Text(_) | Node::Define(_) | Node::Break(_) | Node::Continue(_) => {}
            }
        }
    }

    fn branch(&mut self, function: &str, branch: &mut BranchNode) {
        self.scopes.push(BTreeSet::new());
        self.end_with(function, &mut branch.pipe);
        self.list(&mut branch.body);
        if let Some(otherwise) = &mut branch.else_body {
            self.list(otherwise);
        }
        self.scopes.pop();
    }

    /// `a | b` becomes `a | b | function COST`.
    fn end_with(&mut self, function: &str, pipe: &mut PipeNode) {
        self.commands(pipe);
        let cost = Expr::Number(pipe.pos, Number::Int(std::mem::take(&mut self.unpaid)));
        pipe.commands.push(command(pipe.pos, function, vec![cost]));
    }

    fn commands(&mut self, pipe: &mut PipeNode) {
        if let Some(scope) = self.scopes.last_mut() {
            scope.extend(pipe.decl.iter().cloned());
        }
        for (position, command) in pipe.commands.iter_mut().enumerate() {
            if position > 0 || command.args.len() > 1 {
                rewrite_method_call(command);
            }
            let is_built_in = matches!(
                command.args.first(),
                Some(Expr::Identifier(_, name)) if BUILT_IN.contains(&name.as_str())
            );
            for (position, argument) in command.args.iter_mut().enumerate() {
                self.expression(argument);
                // These don't go through the runtime, so their arguments do.
                if is_built_in && position > 0 {
                    let free = Expr::Number(command.pos, Number::Int(0));
                    *argument = call(command.pos, PASS, vec![free, take(argument)]);
                }
            }
        }
    }

    /// `.a.b` becomes `(field . "a" "b")`.
    fn expression(&mut self, expression: &mut Expr) {
        self.unpaid += 1;
        let pos = expression.pos();
        if let Expr::Variable(_, name, _) = expression
            && !self.scopes.iter().any(|scope| scope.contains(name))
        {
            self.undefined = Some(name.clone());
        }
        let (receiver, fields) = match expression {
            Expr::Field(_, fields) => (Expr::Dot(pos), fields),
            Expr::Variable(_, name, fields) if !fields.is_empty() => {
                (Expr::Variable(pos, name.clone(), Vec::new()), fields)
            }
            Expr::Chain(_, inner, fields) => {
                self.expression(inner);
                (take(inner), fields)
            }
            Expr::Pipe(_, pipe) => return self.commands(pipe),
            Expr::Identifier(_, name) if name.as_str() == METHOD => return,
            Expr::Identifier(_, name) => {
                self.called.insert(name.to_string());
                return;
            }
            _ => return,
        };
        let mut arguments = vec![receiver];
        arguments.extend(
            fields
                .iter()
                .map(|name| Expr::String(pos, name.as_str().into())),
        );
        *expression = call(pos, FIELD, arguments);
    }
}

/// `$v.Compare a` becomes `method "Compare" $v a`. Only a version has methods with arguments.
fn rewrite_method_call(command: &mut CommandNode) {
    if let Some(Expr::Field(_, fields) | Expr::Variable(_, _, fields) | Expr::Chain(_, _, fields)) =
        command.args.first_mut()
        && let Some(name) = fields.pop_if(|name| versions::METHODS.contains(&name.as_str()))
    {
        let function = Expr::Identifier(command.pos, METHOD.into());
        let name = Expr::String(command.pos, name.as_str().into());
        command.args.splice(..0, [function, name]);
    }
}

fn take(expression: &mut Expr) -> Expr {
    let pos = expression.pos();
    std::mem::replace(expression, Expr::Nil(pos))
}

fn call(pos: Pos, function: &str, arguments: Vec<Expr>) -> Expr {
    Expr::Pipe(pos, pipe(pos, vec![command(pos, function, arguments)]))
}

fn command(pos: Pos, function: &str, mut args: Vec<Expr>) -> CommandNode {
    args.insert(0, Expr::Identifier(pos, function.into()));
    CommandNode { pos, args }
}

fn pipe(pos: Pos, commands: Vec<CommandNode>) -> PipeNode {
    PipeNode {
        pos,
        decl: Vec::new(),
        commands,
        is_assign: false,
    }
}

/// The functions that are left to `gotmpl`.
const BUILT_IN: [&str; 10] = [
    "and", "or", "not", "eq", "ne", "lt", "le", "gt", "ge", "call",
];
// The names of the calls that `rewrite` adds. No template can spell them.
const FIELD: &str = "<field>";
const METHOD: &str = "<method>";
const PASS: &str = "<pass>";
const PRINT: &str = "<print>";
const RANGE: &str = "<range>";

#[derive(Default)]
pub struct Runtime {
    pub budget: Budget,
    pub changes: Changes,
    patterns: functions::Patterns,
    pub missing_key: MissingKey,
    /// Why the last call failed, which `gotmpl`'s error has no room for.
    pub fault: Option<Fault>,
}

#[derive(Clone, Default)]
pub struct Shared(Arc<Mutex<Runtime>>);

impl Shared {
    pub fn lock(&self) -> MutexGuard<'_, Runtime> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// As in Go, an unknown name is an error even where it is never called.
    pub fn functions(&self, names: &BTreeSet<String>) -> Outcome<FuncMap> {
        let mut map = FuncMap::from([
            (FIELD.into(), self.wrap(Runtime::field)),
            (
                METHOD.into(),
                self.wrap(|_, arguments| versions::call_method(arguments)),
            ),
            (PASS.into(), self.wrap(Runtime::pass)),
            (PRINT.into(), self.wrap(Runtime::print)),
            (RANGE.into(), self.wrap(Runtime::range)),
        ]);
        for name in names {
            if BUILT_IN.contains(&name.as_str()) {
                continue;
            }
            let function = functions::find(name)?;
            let call = self.wrap(move |runtime, arguments| {
                function.call(
                    arguments,
                    &mut runtime.changes,
                    &mut runtime.budget,
                    &mut runtime.patterns,
                )
            });
            map.insert(name.clone(), call);
        }
        Ok(map)
    }

    fn wrap(
        &self,
        function: impl Fn(&mut Runtime, &[Value]) -> Outcome<Value> + Send + Sync + 'static,
    ) -> ValueFunc {
        let shared = self.clone();
        Arc::new(move |arguments| {
            let mut runtime = shared.lock();
            function(&mut runtime, arguments).map_err(|fault| {
                runtime.fault = Some(fault);
                TemplateError::Exec(String::new())
            })
        })
    }
}

impl Runtime {
    /// Takes a receiver and the names of fields. Go tells a missing value from a null one.
    fn field(&mut self, arguments: &[Value]) -> Outcome<Value> {
        self.budget.spend(arguments.len() * ITEM_BYTES)?;
        let is_strict = self.missing_key == MissingKey::Error;
        let is_zero = self.missing_key == MissingKey::ZeroValue;
        let mut found = Some(arguments[0].clone()).filter(|value| *value != Value::Nil);
        for name in arguments[1..].iter().filter_map(Value::as_str) {
            found = match found {
                None if !is_strict => None,
                Some(Value::Map(map)) if values::version_text(&map).is_some() => {
                    Some(versions::field(&map, name)?)
                }
                Some(Value::Map(map)) => match self.changes.newest(&map).get(name) {
                    Some(value) => Some(value.clone()),
                    None if is_strict => {
                        let message = format!("map has no entry for key `{name}`");
                        return Err(Fault::new(Cause::MissingKey, message));
                    }
                    None if is_zero && values::is_string_map(&map) => Some("".into()),
                    None if is_zero => Some(Value::Nil),
                    None => None,
                },
                None | Some(Value::Nil) => {
                    return Err(Fault::refused(format!(
                        "`.{name}` is read from a nil value"
                    )));
                }
                Some(other) => {
                    let message = format!("can't read `.{name}` from a {}", other.type_name());
                    return Err(Fault::new(Cause::MissingKey, message));
                }
            };
        }
        Ok(found.unwrap_or(Value::Nil))
    }

    /// Takes a cost and perhaps a value, which it gives back.
    fn pass(&mut self, arguments: &[Value]) -> Outcome<Value> {
        let expressions = arguments[0].as_int().unwrap_or_default() as usize;
        let value = arguments.get(1).unwrap_or(&Value::Nil);
        let text = value.as_str().unwrap_or_default();
        self.budget
            .spend((expressions + 1) * ITEM_BYTES + text.len())?;
        Ok(self.changes.shallow(value))
    }

    fn print(&mut self, arguments: &[Value]) -> Outcome<Value> {
        let value = self.pass(arguments)?;
        if matches!(value, Value::Nil | Value::String(_)) {
            return Ok(value);
        }
        let value = self.changes.deep(&value)?;
        self.budget
            .spend(values::size(std::slice::from_ref(&value))?)?;
        Ok(values::show(&value).into())
    }

    /// Pays for every turn of a loop before the first.
    fn range(&mut self, arguments: &[Value]) -> Outcome<Value> {
        let value = self.pass(arguments)?;
        let turns = match &value {
            Value::Int(count) => usize::try_from(*count).unwrap_or_default(),
            other => other.len().unwrap_or_default(),
        };
        self.budget.spend(turns.saturating_mul(ITEM_BYTES))?;
        match &value {
            Value::Map(map) if values::is_string_map(map) => {
                let entries = values::entries(map).map(|(key, item)| (key.clone(), item.clone()));
                Ok(entries.collect::<Entries>().into())
            }
            _ => Ok(value),
        }
    }
}
