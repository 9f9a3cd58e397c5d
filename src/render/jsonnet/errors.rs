//! Words for the Jsonnet library's errors, which come as bare data.

use std::sync::LazyLock;

use regex::Regex;
use rsjsonnet_lang::lexer::LexError as Lex;
use rsjsonnet_lang::parser::ParseError;
use rsjsonnet_lang::program::{
    AnalyzeError as Analyze, EvalError, EvalErrorKind as Eval, EvalStackTraceItem as Frame,
    LoadError,
};
use rsjsonnet_lang::span::SpanId;

use crate::finding::{Code, Finding, Span};
use crate::render::redact::only_words_of;
use crate::system::environment;

/// The strings and long numbers in a message of the library.
static QUOTED: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(?s)".*"|\d{4,}"#).expect("a built-in pattern is valid"));

/// How many frames of a stack trace are shown.
const FRAMES_SHOWN: usize = 8;

/// Logs what a program says, but not under `--all-apps`, whose log may be a pull request's.
pub fn trace(message: &str) {
    if !environment::is_restricted() {
        tracing::info!("{message}");
    }
}

pub fn too_deep(file: &str) -> Finding {
    let message = format!(
        "{file} goes past the Jsonnet depth limit of {} levels",
        crate::limits::JSONNET_DEPTH
    );
    Finding::error(Code::Limit, message).help("look for a recursion that never ends")
}

pub fn import_not_found(path: &str) -> Finding {
    let message = format!("Jsonnet can't find the import `{path}`");
    let help = "it looks beside the importing file, in `directory.jsonnet.libs`, \
                and in the app's directory";
    Finding::error(Code::Renderer, message).help(help)
}

/// `locate` finds a span of the library's in the user's files.
pub fn load_failed(
    file: &str,
    error: &LoadError,
    locate: impl Fn(SpanId) -> Option<Span>,
) -> Finding {
    let (span, problem) = match error {
        LoadError::Lex(error) => (lex_span(error), in_words(error)),
        LoadError::Parse(ParseError::Expected { span, .. }) => (*span, "syntax error".to_owned()),
        LoadError::Analyze(error) => match error {
            Analyze::UnknownVariable { span, name }
            | Analyze::RepeatedLocalName {
                repeated_span: span,
                name,
                ..
            }
            | Analyze::RepeatedFieldName {
                repeated_span: span,
                name,
                ..
            }
            | Analyze::RepeatedParamName {
                repeated_span: span,
                name,
                ..
            } => (*span, format!("{} `{name}`", in_words(error))),
            Analyze::SelfOutsideObject { self_span: span }
            | Analyze::SuperOutsideObject { super_span: span }
            | Analyze::DollarOutsideObject { dollar_span: span }
            | Analyze::PositionalArgAfterNamed { arg_span: span }
            | Analyze::TextBlockAsImportPath { span }
            | Analyze::ComputedImportPath { span } => (*span, in_words(error)),
        },
    };
    Finding::error(
        Code::Renderer,
        format!("{file} is not valid Jsonnet: {problem}"),
    )
    .at(locate(span))
}

fn lex_span(error: &Lex) -> SpanId {
    match *error {
        Lex::InvalidChar { span, .. }
        | Lex::InvalidUtf8 { span, .. }
        | Lex::UnfinishedMultilineComment { span }
        | Lex::LeadingZeroInNumber { span }
        | Lex::MissingFracDigits { span }
        | Lex::MissingExpDigits { span }
        | Lex::MissingDigitAfterUnderscore { span }
        | Lex::ExpOverflow { span }
        | Lex::InvalidEscapeInString { span, .. }
        | Lex::IncompleteUnicodeEscape { span }
        | Lex::InvalidUtf16EscapeSequence { span, .. }
        | Lex::UnfinishedString { span }
        | Lex::MissingLineBreakAfterTextBlockStart { span }
        | Lex::MissingWhitespaceTextBlockStart { span }
        | Lex::InvalidTextBlockTermination { span } => span,
    }
}

/// `source` gives the text of an expression.
pub fn evaluation_failed(
    file: &str,
    error: &EvalError,
    source: impl Fn(SpanId) -> String,
    locate: impl Fn(SpanId) -> Option<Span>,
) -> Finding {
    // From the innermost outwards.
    let frames = error.stack_trace.iter().rev().filter_map(frame_span);
    let mut spans = own_span(&error.kind)
        .into_iter()
        .chain(frames)
        .filter_map(locate);
    let finding = describe(file, &error.kind, source).at(spans.next());
    let mut callers: Vec<String> = spans.map(|span| span.to_string()).collect();
    callers.dedup();
    callers.truncate(FRAMES_SHOWN);
    if callers.is_empty() {
        return finding;
    }
    finding.note(format!("reached from {}", callers.join(", ")))
}

fn describe(file: &str, error: &Eval, source: impl Fn(SpanId) -> String) -> Finding {
    let failed = |problem: String| {
        Finding::error(
            Code::Renderer,
            format!("Jsonnet failed on {file}: {problem}"),
        )
    };
    let summary = in_words(error);
    // What a program puts into its message may be a Secret's value, so only its own words stay.
    let own_words = |span: &SpanId, message: &str| {
        trace(message);
        only_words_of(&source(*span), message)
    };
    match error {
        Eval::StackOverflow => too_deep(file),
        Eval::ExplicitError { message, span } => failed(own_words(span, message)),
        Eval::AssertFailed {
            message: Some(message),
            span,
        } => failed(format!("{summary}: {}", own_words(span, message))),
        Eval::Other { message, .. } => failed(QUOTED.replace_all(message, "…").into_owned()),
        Eval::NativeCallFailed => {
            failed("the argument of std.parseYaml is not valid YAML".to_owned())
        }
        Eval::UnknownExtVar { name } => failed(format!("unknown external variable `{name}`"))
            .help("give it in `directory.jsonnet.extVars`"),
        Eval::UnknownObjectField {
            field_name: name, ..
        }
        | Eval::RepeatedFieldName { name, .. }
        | Eval::UnknownCallParam {
            param_name: name, ..
        }
        | Eval::RepeatedCallParam {
            param_name: name, ..
        }
        | Eval::CallParamNotBound {
            param_name: name, ..
        } => failed(format!("{summary}: `{name}`")),
        Eval::InvalidStdFuncArgType {
            func_name,
            arg_index,
            got_type,
            ..
        } => failed(format!(
            "argument {} of std.{func_name} can't be of type {}",
            arg_index + 1,
            in_words(got_type)
        )),
        Eval::InvalidBinaryOpTypes {
            op,
            lhs_type,
            rhs_type,
            ..
        } => failed(format!(
            "can't apply {} to {} and {}",
            in_words(op),
            in_words(lhs_type),
            in_words(rhs_type)
        )),
        _ => failed(summary),
    }
}

fn frame_span(frame: &Frame) -> Option<SpanId> {
    match *frame {
        Frame::Expr { span } | Frame::Variable { span, .. } | Frame::Import { span } => Some(span),
        Frame::Call { span, .. }
        | Frame::ArrayItem { span, .. }
        | Frame::ObjectField { span, .. } => span,
        _ => None,
    }
}

/// For the rarer errors, the innermost frame is near enough.
fn own_span(error: &Eval) -> Option<SpanId> {
    match *error {
        Eval::ExplicitError { span, .. }
        | Eval::AssertFailed { span, .. }
        | Eval::UnknownObjectField { span, .. }
        | Eval::FieldOfNonObject { span }
        | Eval::InvalidIndexedType { span, .. }
        | Eval::NumericIndexOutOfRange { span, .. }
        | Eval::CondIsNotBool { span, .. }
        | Eval::ForSpecValueIsNotArray { span, .. } => Some(span),
        Eval::Other { span, .. }
        | Eval::InvalidBinaryOpTypes { span, .. }
        | Eval::CallParamNotBound { span, .. }
        | Eval::DivByZero { span } => span,
        _ => None,
    }
}

/// A variant's name without its data, which may hold a Secret's values: `DivByZero { .. }` is
/// `div by zero`.
fn in_words(variant: &impl std::fmt::Debug) -> String {
    let mut words = String::new();
    for c in format!("{variant:?}")
        .chars()
        .take_while(char::is_ascii_alphanumeric)
    {
        if c.is_ascii_uppercase() && !words.is_empty() {
            words.push(' ');
        }
        words.push(c.to_ascii_lowercase());
    }
    words
}
