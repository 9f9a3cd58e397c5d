//! Finds and loads the files that Jsonnet imports.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rsjsonnet_lang::interner::InternedStr;
use rsjsonnet_lang::program::{
    Callbacks, EvalError, EvalStackTraceItem, ImportError, NativeError, Program, Thunk, Value,
};
use rsjsonnet_lang::span::{SpanContextId, SpanId};

use super::format::{self, Insertions, Rewritten};
use super::{errors, like_go, nesting};
use crate::finding::{Fallible, Finding, Span, Text};
use crate::limits::JSONNET_DEPTH;
use crate::render::files::Files;
use crate::system::paths;

struct Source {
    text: Arc<Text>,
    insertions: Insertions,
    /// `None` for code from a setting.
    directory: Option<PathBuf>,
}

pub struct Importer<'p, 'a, 'c> {
    pub files: &'a mut Files<'c>,
    /// Where to look after the importing file's own directory, best first.
    search_path: Vec<PathBuf>,
    std_overrides: Thunk<'p>,
    sources: HashMap<SpanContextId, Source>,
    /// The files that `import` has read.
    code_cache: HashMap<PathBuf, Thunk<'p>>,
    /// The files that `importstr` and `importbin` have read.
    data_cache: HashMap<PathBuf, Vec<u8>>,
    /// Why an import failed, which the library's own error has no room for.
    failure: Option<Box<Finding>>,
}

impl<'p, 'a, 'c> Importer<'p, 'a, 'c> {
    pub fn new(
        program: &mut Program<'p>,
        search_path: Vec<PathBuf>,
        files: &'a mut Files<'c>,
    ) -> Fallible<Self> {
        like_go::register_native_functions(program);
        let code = like_go::OVERRIDES.as_bytes();
        let (context, _) = program.span_manager_mut().insert_source_context(code.len());
        let std_overrides = program
            .load_source(context, code, true, like_go::NAME)
            .map_err(|error| errors::load_failed(like_go::NAME, &error, |_| None))?;
        Ok(Self {
            files,
            search_path,
            std_overrides,
            sources: HashMap::new(),
            code_cache: HashMap::new(),
            data_cache: HashMap::new(),
            failure: None,
        })
    }

    pub fn load_file(&mut self, program: &mut Program<'p>, path: &Path) -> Fallible<Thunk<'p>> {
        let checkout = self.files.checkout();
        // A link to a file imports from where the link is, so only the directory is resolved.
        let directory = checkout.real(path.parent().unwrap_or(path));
        let key = directory.join(path.file_name().unwrap_or_default());
        if let Some(thunk) = self.code_cache.get(&key) {
            return Ok(thunk.clone());
        }
        let bytes = self.files.read(path)?;
        let thunk = self.load(program, checkout.short_name(&key), Some(directory), &bytes)?;
        self.code_cache.insert(key, thunk.clone());
        Ok(thunk)
    }

    pub fn load(
        &mut self,
        program: &mut Program<'p>,
        name: String,
        directory: Option<PathBuf>,
        bytes: &[u8],
    ) -> Fallible<Thunk<'p>> {
        if nesting::depth(bytes) > JSONNET_DEPTH {
            return Err(errors::too_deep(&name).into());
        }
        let Rewritten { code, insertions } = format::rewrite(bytes);
        let code = [like_go::PRELUDE.as_bytes(), &code].concat();
        let (context, _) = program.span_manager_mut().insert_source_context(code.len());
        let text = Text::new(&name, String::from_utf8_lossy(bytes).into_owned());
        let source = Source {
            text,
            insertions,
            directory,
        };
        self.sources.insert(context, source);
        match program.load_source(context, &code, true, &name) {
            Ok(thunk) => Ok(thunk),
            Err(error) => {
                Err(errors::load_failed(&name, &error, |span| self.locate(program, span)).into())
            }
        }
    }

    /// The finding for an evaluation of `file` that failed.
    pub fn explain(
        &mut self,
        program: &Program<'p>,
        file: &Path,
        error: &EvalError,
    ) -> Box<Finding> {
        if let Some(failure) = self.failure.take() {
            return failure;
        }
        let name = paths::name(file);
        let source = |span| self.text_of(program, span).unwrap_or_default().to_owned();
        errors::evaluation_failed(&name, error, source, |span| self.locate(program, span)).into()
    }

    fn text_of(&self, program: &Program<'p>, span: SpanId) -> Option<&str> {
        let (context, start, end) = program.span_manager().get_span(span);
        let source = self.sources.get(&context)?;
        let [start, end] = [start, end].map(|offset| {
            let offset = offset.saturating_sub(like_go::PRELUDE.len());
            source.insertions.original_offset(offset)
        });
        source.text.body.get(start..end)
    }

    /// A position with nothing to quote, since the line may hold a Secret's values.
    fn locate(&self, program: &Program<'p>, span: SpanId) -> Option<Span> {
        let (context, start, _) = program.span_manager().get_span(span);
        let source = self.sources.get(&context)?;
        let offset = start.saturating_sub(like_go::PRELUDE.len());
        Some(Span::point(
            &source.text,
            source.insertions.original_offset(offset),
        ))
    }

    /// The absolute path of the file that the import at `from` means.
    fn find(&mut self, program: &Program<'p>, from: SpanId, wanted: &str) -> Fallible<PathBuf> {
        let (context, _, _) = program.span_manager().get_span(from);
        let own_directory = self
            .sources
            .get(&context)
            .and_then(|source| source.directory.as_ref());
        // A path that leaves the repository from one directory may be found from the next.
        let mut first_refusal = None;
        for directory in own_directory.into_iter().chain(&self.search_path) {
            let path = paths::join(directory, wanted);
            if let Err(refusal) = self.files.touch(&path) {
                first_refusal.get_or_insert(*refusal);
            } else if path.is_file() {
                return Ok(path);
            }
        }
        let finding = first_refusal.unwrap_or_else(|| errors::import_not_found(wanted));
        Err(finding.at(self.locate(program, from)).into())
    }

    fn read_data(&mut self, path: PathBuf) -> Fallible<Vec<u8>> {
        if let Some(bytes) = self.data_cache.get(&path) {
            return Ok(bytes.clone());
        }
        let bytes = self.files.read(&path)?;
        self.data_cache.insert(path, bytes.clone());
        Ok(bytes)
    }

    fn fail(&mut self, failure: Box<Finding>) -> ImportError {
        self.failure = Some(failure);
        ImportError
    }
}

impl<'p> Callbacks<'p> for Importer<'p, '_, '_> {
    fn import(
        &mut self,
        program: &mut Program<'p>,
        from: SpanId,
        path: &str,
    ) -> Result<Thunk<'p>, ImportError> {
        if path == like_go::NAME {
            return Ok(self.std_overrides.clone());
        }
        self.find(program, from, path)
            .and_then(|path| self.load_file(program, &path))
            .map_err(|failure| self.fail(failure))
    }

    fn import_str(
        &mut self,
        program: &mut Program<'p>,
        from: SpanId,
        path: &str,
    ) -> Result<String, ImportError> {
        let bytes = self.import_bin(program, from, path)?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    fn import_bin(
        &mut self,
        program: &mut Program<'p>,
        from: SpanId,
        path: &str,
    ) -> Result<Vec<u8>, ImportError> {
        self.find(program, from, path)
            .and_then(|path| self.read_data(path))
            .map_err(|failure| self.fail(failure))
    }

    fn trace(&mut self, _: &mut Program<'p>, message: &str, _: &[EvalStackTraceItem]) {
        errors::trace(&format!("std.trace: {message}"));
    }

    fn native_call(
        &mut self,
        program: &mut Program<'p>,
        name: InternedStr<'p>,
        arguments: &[Value<'p>],
    ) -> Result<Value<'p>, NativeError> {
        like_go::call(program, name.value(), arguments).ok_or(NativeError)
    }
}
