//! Jsonnet files, evaluated in this process.

mod complaint;
mod importer;
mod like_go;
mod nesting;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rsjsonnet_lang::arena::Arena;
use rsjsonnet_lang::interner::InternedStr;
use rsjsonnet_lang::program::{Program, Thunk, Value};

use self::importer::Importer;
use super::{Files, paths, rendered, repository};
use crate::finding::{Code, Fallible, Finding};
use crate::k8s::manifest::Input;
use crate::limits::JSONNET_DEPTH;
use crate::settings::Settings;
use crate::settings::sources::Pair;

/// The library's parser recurses. This holds [`JSONNET_DEPTH`] levels of it, and only the part in use takes memory.
const STACK_BYTES: usize = 64 << 20;

/// One input for each file. They share their imports, which are evaluated once.
pub fn render(
    app: &Path,
    programs: &[PathBuf],
    settings: &Settings,
    files: &mut Files,
) -> Fallible<Vec<Input>> {
    if programs.is_empty() {
        return Ok(Vec::new());
    }
    let evaluated = std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
        let running = thread.spawn_scoped(scope, || evaluate_all(app, programs, settings, files));
        running
            .map_err(|error| error.to_string())?
            .join()
            .map_err(|_| "the evaluator gave up".to_owned())
    });
    evaluated.map_err(|problem| {
        Finding::error(Code::Renderer, format!("can't evaluate Jsonnet: {problem}"))
    })?
}

fn evaluate_all(
    app: &Path,
    programs: &[PathBuf],
    settings: &Settings,
    files: &mut Files,
) -> Fallible<Vec<Input>> {
    let (jsonnet, root) = (
        &settings.directory.jsonnet,
        repository::root(app, settings, files),
    );
    let libraries = jsonnet
        .libs
        .iter()
        .map(|library| paths::join(&root, library.trim_start_matches('/')));
    let search: Vec<PathBuf> = [paths::real(app)]
        .into_iter()
        .chain(libraries)
        .rev()
        .collect();
    search
        .iter()
        .try_for_each(|directory| files.touch(directory))?;

    let arena = Arena::new();
    let mut program = Program::new(&arena);
    let mut importer = Importer::new(&mut program, search, files)?;
    program.set_max_stack(JSONNET_DEPTH);
    for (name, value) in variables(&jsonnet.ext_vars, settings, &mut program, &mut importer)? {
        program.add_ext_var(name, &value);
    }
    let arguments = variables(&jsonnet.tlas, settings, &mut program, &mut importer)?;
    let mut inputs = Vec::new();
    for path in programs {
        let file = importer.load_file(&mut program, path)?;
        let value = match program.eval_value(&file, &mut importer) {
            Ok(function) if function.is_function() => {
                program.eval_call(&file, &[], &arguments, &mut importer)
            }
            value => value,
        };
        let value = value.map_err(|error| importer.explain(&program, path, &error))?;
        let mut output = Vec::new();
        for object in value.to_array().unwrap_or_else(|| vec![value]) {
            let json = program
                .manifest_json(&object, true)
                .map_err(|error| importer.explain(&program, path, &error))?;
            let name = format!("the output of {}", super::name(path));
            output.extend(
                importer
                    .files
                    .take(&name, format!("---\n{json}\n").as_bytes(), 0)?,
            );
        }
        inputs.push(rendered(path, output));
    }
    Ok(inputs)
}

/// Of a name that is given twice, the last counts.
fn variables<'p>(
    pairs: &[Pair],
    settings: &Settings,
    program: &mut Program<'p>,
    importer: &mut Importer<'p, '_>,
) -> Fallible<Vec<(InternedStr<'p>, Thunk<'p>)>> {
    let last: BTreeMap<&str, &Pair> = pairs
        .iter()
        .map(|pair| (pair.name.as_str(), pair))
        .collect();
    let variable = |(name, pair): (&str, &Pair)| {
        let value = settings.substitute(&pair.value);
        let value = match pair.marked {
            true => importer.load(program, format!("<code of {name}>"), None, value.as_bytes())?,
            false => program.value_to_thunk(&Value::string(&value)),
        };
        Ok((program.intern_str(name), value))
    };
    last.into_iter().map(variable).collect()
}
