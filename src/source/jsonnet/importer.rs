//! Finds and loads the files that Jsonnet imports.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rsjsonnet_lang::interner::InternedStr;
use rsjsonnet_lang::program::{
    Callbacks, EvalError, EvalStackTraceItem, ImportError, NativeError, Program, Thunk, Value,
};
use rsjsonnet_lang::span::{SpanContextId, SpanId};

use super::{complaint, like_go, nesting};
use crate::finding::{Code, Fallible, Finding, Span, Text};
use crate::source::{Files, paths};

struct Source {
    text: Arc<Text>,
    /// `None` for code from a setting.
    directory: Option<PathBuf>,
}

pub struct Importer<'p, 'a> {
    pub files: &'a mut Files,
    /// Where to look after the importing file's own directory, best first.
    search: Vec<PathBuf>,
    overrides: Thunk<'p>,
    sources: HashMap<SpanContextId, Source>,
    loaded: HashMap<PathBuf, Thunk<'p>>,
    data: HashMap<PathBuf, Vec<u8>>,
    /// Why an import failed, which the library's own error has no room for.
    failure: Option<Box<Finding>>,
}

impl<'p, 'a> Importer<'p, 'a> {
    pub fn new(
        program: &mut Program<'p>,
        search: Vec<PathBuf>,
        files: &'a mut Files,
    ) -> Fallible<Self> {
        program.register_native_func(
            program.intern_str(like_go::NAME),
            &[program.intern_str("str")],
        );
        let (context, _) = program
            .span_manager_mut()
            .insert_source_context(like_go::OVERRIDES.len());
        let overrides =
            program.load_source(context, like_go::OVERRIDES.as_bytes(), true, like_go::NAME);
        let overrides =
            overrides.map_err(|error| complaint::load(like_go::NAME, &error, |_| None))?;
        let (sources, loaded, data) = Default::default();
        Ok(Self {
            files,
            search,
            overrides,
            sources,
            loaded,
            data,
            failure: None,
        })
    }

    pub fn load_file(&mut self, program: &mut Program<'p>, path: &Path) -> Fallible<Thunk<'p>> {
        // A link to a file imports from where the link is, so only the directory is resolved.
        let directory = paths::real(path.parent().unwrap_or(path));
        let key = directory.join(path.file_name().unwrap_or_default());
        if let Some(thunk) = self.loaded.get(&key) {
            return Ok(thunk.clone());
        }
        let bytes = self.files.read(path)?;
        let thunk = self.load(program, paths::short(&key), Some(directory), &bytes)?;
        self.loaded.insert(key, thunk.clone());
        Ok(thunk)
    }

    pub fn load(
        &mut self,
        program: &mut Program<'p>,
        name: String,
        directory: Option<PathBuf>,
        bytes: &[u8],
    ) -> Fallible<Thunk<'p>> {
        if nesting::depth(bytes) > crate::limits::JSONNET_DEPTH {
            return Err(complaint::too_deep(&name).into());
        }
        let code = [like_go::PRELUDE.as_bytes(), bytes].concat();
        let (context, _) = program.span_manager_mut().insert_source_context(code.len());
        let text = Text::new(&name, String::from_utf8_lossy(bytes).into_owned());
        self.sources.insert(context, Source { text, directory });
        let loaded = program.load_source(context, &code, true, &name);
        loaded.map_err(|error| {
            complaint::load(&name, &error, |span| self.place(program, span)).into()
        })
    }

    pub fn explain(
        &mut self,
        program: &Program<'p>,
        file: &Path,
        error: &EvalError,
    ) -> Box<Finding> {
        let failure = self.failure.take();
        let name = crate::source::name(file);
        failure.unwrap_or_else(|| {
            complaint::evaluation(&name, error, |span| self.place(program, span)).into()
        })
    }

    /// A position with nothing to quote, since the line may hold a Secret's values.
    fn place(&self, program: &Program<'p>, span: SpanId) -> Option<Span> {
        let (context, start, _) = program.span_manager().get_span(span);
        self.sources
            .get(&context)
            .map(|source| Span::point(&source.text, start.saturating_sub(like_go::PRELUDE.len())))
    }

    fn find(&mut self, program: &Program<'p>, from: SpanId, wanted: &str) -> Fallible<PathBuf> {
        let importing = self.sources.get(&program.span_manager().get_span(from).0);
        let mut refusal = None;
        for directory in importing
            .and_then(|source| source.directory.as_ref())
            .into_iter()
            .chain(&self.search)
        {
            let path = paths::join(directory, wanted);
            match self.files.touch(&path) {
                Ok(()) if path.is_file() => return Ok(path),
                Ok(()) => {}
                Err(outside) => refusal = refusal.or(Some(*outside)),
            }
        }
        let missing = Finding::error(Code::Renderer, format!("Jsonnet can't find the import `{wanted}`"))
            .help("it looks beside the importing file, in `directory.jsonnet.libs`, and in the app's directory");
        Err(refusal
            .unwrap_or(missing)
            .at(self.place(program, from))
            .into())
    }

    fn data(&mut self, path: PathBuf) -> Fallible<Vec<u8>> {
        if !self.data.contains_key(&path) {
            self.data.insert(path.clone(), self.files.read(&path)?);
        }
        Ok(self.data[&path].clone())
    }

    fn fail(&mut self, failure: Box<Finding>) -> ImportError {
        self.failure = Some(failure);
        ImportError
    }
}

impl<'p> Callbacks<'p> for Importer<'p, '_> {
    fn import(
        &mut self,
        program: &mut Program<'p>,
        from: SpanId,
        path: &str,
    ) -> Result<Thunk<'p>, ImportError> {
        if path == like_go::NAME {
            return Ok(self.overrides.clone());
        }
        self.find(program, from, path)
            .and_then(|path| self.load_file(program, &path))
            .map_err(|why| self.fail(why))
    }

    fn import_str(
        &mut self,
        program: &mut Program<'p>,
        from: SpanId,
        path: &str,
    ) -> Result<String, ImportError> {
        self.import_bin(program, from, path)
            .map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
    }

    fn import_bin(
        &mut self,
        program: &mut Program<'p>,
        from: SpanId,
        path: &str,
    ) -> Result<Vec<u8>, ImportError> {
        self.find(program, from, path)
            .and_then(|path| self.data(path))
            .map_err(|why| self.fail(why))
    }

    fn trace(&mut self, _: &mut Program<'p>, message: &str, _: &[EvalStackTraceItem]) {
        tracing::info!("std.trace: {message}");
    }

    /// There is one native function, which is `std.parseYaml`.
    fn native_call(
        &mut self,
        _: &mut Program<'p>,
        _: InternedStr<'p>,
        arguments: &[Value<'p>],
    ) -> Result<Value<'p>, NativeError> {
        let parsed = arguments
            .first()
            .and_then(Value::to_string)
            .and_then(|text| like_go::parse_yaml(&text));
        parsed
            .map(|json| Value::string(&json.to_string()))
            .ok_or(NativeError)
    }
}
