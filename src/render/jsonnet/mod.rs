//! Jsonnet files, evaluated in this process.

mod errors;
mod format;
mod importer;
mod like_go;
mod nesting;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{io, thread};

use rsjsonnet_lang::arena::Arena;
use rsjsonnet_lang::interner::InternedStr;
use rsjsonnet_lang::program::{Program, Thunk, Value};

use self::importer::Importer;
use super::context::Context;
use super::files::{Files, rendered_input};
use crate::finding::{Code, Fallible, Finding};
use crate::k8s::manifest::Input;
use crate::limits::JSONNET_DEPTH;
use crate::settings::shape::Pair;
use crate::system::{panics, paths};

/// Stack size for the Jsonnet thread. The library's parser recurses, and this holds
/// [`JSONNET_DEPTH`] levels of it. Only the part in use takes memory.
const STACK_BYTES: usize = 64 << 20;

/// An external variable or a top-level argument.
type Variable<'p> = (InternedStr<'p>, Thunk<'p>);

#[derive(Debug, thiserror::Error)]
enum ThreadError {
    #[error(transparent)]
    Spawn(#[from] io::Error),
    #[error("the evaluator gave up")]
    Panicked,
}

/// As in Argo CD, a file is left out if the operator has turned Jsonnet off.
pub fn is_enabled_for(file: &Path, context: Context) -> bool {
    if !context.operator.jsonnet_enabled {
        let name = paths::name(file);
        tracing::warn!("{name} is left out: `jsonnet.enable` is off in argocd-cm");
    }
    context.operator.jsonnet_enabled
}

/// One input for each file. They share their imports, which are evaluated once.
pub fn render(
    app: &Path,
    jsonnet_files: &[PathBuf],
    context: Context,
    files: &mut Files,
) -> Fallible<Vec<Input>> {
    if jsonnet_files.is_empty() {
        return Ok(Vec::new());
    }
    let span = tracing::info_span!("jsonnet", path = %app.display());
    let result = on_large_stack(|| {
        let _span = span.entered();
        evaluate_all(app, jsonnet_files, context, files)
    });
    match result {
        Ok(evaluated) => evaluated,
        Err(error) => {
            let message = format!("can't evaluate Jsonnet: {error}");
            Err(Finding::error(Code::Renderer, message).into())
        }
    }
}

fn on_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T, ThreadError> {
    thread::scope(|scope| {
        let builder = thread::Builder::new().stack_size(STACK_BYTES);
        let worker = builder.spawn_scoped(scope, || panics::contain(work))?;
        worker.join().ok().flatten().ok_or(ThreadError::Panicked)
    })
}

fn evaluate_all(
    app: &Path,
    jsonnet_files: &[PathBuf],
    context: Context,
    files: &mut Files,
) -> Fallible<Vec<Input>> {
    let settings = &context.settings.directory.jsonnet;
    let search_path = search_path(app, context)?;
    for directory in &search_path {
        files.touch(directory)?;
    }

    let arena = Arena::new();
    let mut program = Program::new(&arena);
    let mut importer = Importer::new(&mut program, search_path, files)?;
    program.set_max_stack(JSONNET_DEPTH);
    for (name, value) in load_variables(&settings.ext_vars, context, &mut program, &mut importer)? {
        program.add_ext_var(name, &value);
    }
    let arguments = load_variables(&settings.tlas, context, &mut program, &mut importer)?;
    let mut inputs = Vec::new();
    for path in jsonnet_files {
        inputs.push(evaluate(path, &arguments, &mut program, &mut importer)?);
    }
    Ok(inputs)
}

/// Where imports are sought, best first: the last library wins, and the app's directory is last.
fn search_path(app: &Path, context: Context) -> Fallible<Vec<PathBuf>> {
    let root = context.repository_root(app);
    let mut directories = Vec::new();
    for library in context.settings.directory.jsonnet.libs.iter().rev() {
        directories.push(paths::join(&root, context.below_root(library)?));
    }
    directories.push(context.checkout.real(app));
    Ok(directories)
}

/// A file gives one object or a list of them, or is a function that does.
fn evaluate<'p>(
    path: &Path,
    arguments: &[Variable<'p>],
    program: &mut Program<'p>,
    importer: &mut Importer<'p, '_, '_>,
) -> Fallible<Input> {
    let file = importer.load_file(program, path)?;
    let mut result = program.eval_value(&file, importer);
    if result.as_ref().is_ok_and(Value::is_function) {
        result = program.eval_call(&file, &[], arguments, importer);
    }
    let value = result.map_err(|error| importer.explain(program, path, &error))?;

    let name = format!("the output of {}", paths::name(path));
    let mut output = Vec::new();
    for object in value.to_array().unwrap_or_else(|| vec![value]) {
        let json = program
            .manifest_json(&object, true)
            .map_err(|error| importer.explain(program, path, &error))?;
        let document = format!("---\n{json}\n");
        // This counts it against the size limit.
        output.extend(importer.files.read_stream(&name, document.as_bytes())?);
    }
    Ok(rendered_input(path, output))
}

/// Of a name that is given twice, the last counts.
fn load_variables<'p>(
    pairs: &[Pair],
    context: Context,
    program: &mut Program<'p>,
    importer: &mut Importer<'p, '_, '_>,
) -> Fallible<Vec<Variable<'p>>> {
    let mut by_name = BTreeMap::new();
    for pair in pairs {
        by_name.insert(pair.name.as_str(), pair);
    }
    let mut variables = Vec::new();
    for (name, pair) in by_name {
        let text = context.substitute(&pair.value);
        let value = if pair.marked {
            importer.load(program, format!("<code of {name}>"), None, text.as_bytes())?
        } else {
            program.value_to_thunk(&Value::string(&text))
        };
        variables.push((program.intern_str(name), value));
    }
    Ok(variables)
}
