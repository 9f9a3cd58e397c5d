//! Puts calls of our own into a parsed template, where `gotmpl` alone would differ from Go or run
//! without bound. `runtime` has the functions.

use std::collections::BTreeSet;

use gotmpl::parse::{
    BranchNode, CommandNode, Expr, ListNode, Node, Number, PipeNode, Pos, SmolStr,
};

use super::runtime::{BUILT_IN, FIELD, PASS, PRINT, RANGE};

#[derive(Default)]
pub struct Rewriter {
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
        for command in &mut pipe.commands {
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
