//! Makes `%f` round as it does in go-jsonnet.
//!
//! The `%` operator can't be overridden as `std.format` can. So where it follows a literal with a
//! `%f`, the source is changed to call that function.

use rsjsonnet_lang::arena::Arena;
use rsjsonnet_lang::interner::StrInterner;
use rsjsonnet_lang::lexer::Lexer;
use rsjsonnet_lang::span::SpanManager;
use rsjsonnet_lang::token::{STokenKind as Simple, TokenKind};

/// The prelude's own name for `std.format`, which a file's `local std` can't hide.
const CALL: &str = "__like_go.format(";

/// The precision of each `%f`, by the position of its value, or by `(` and its key. A key that is
/// also used in another way is left out.
pub fn float_precisions(format: &str) -> Vec<(String, usize)> {
    let mut uses: Vec<(String, Option<usize>)> = Vec::new();
    let mut position = 0;
    let mut rest = format;
    while let Some((_, mut code)) = rest.split_once('%') {
        let mut key = None;
        if code.starts_with('(')
            && let Some((name, after)) = code.split_once(')')
        {
            key = Some(name.to_owned());
            code = after;
        }
        let mut after = code
            .trim_start_matches(|c| "#0123456789-+ .*hlL".contains(c))
            .chars();
        let options = &code[..code.len() - after.as_str().len()];
        let conversion = after.next();
        rest = after.as_str();
        // Each `*` takes a value of its own.
        position += options.matches('*').count();
        if conversion == Some('%') {
            continue;
        }
        let precision = match (conversion, options.split_once('.')) {
            (Some('f' | 'F'), None) => Some(6),
            (Some('f' | 'F'), Some((_, ""))) => Some(0),
            (Some('f' | 'F'), Some((_, digits))) => digits.parse().ok(),
            _ => None,
        };
        uses.push((key.unwrap_or_else(|| position.to_string()), precision));
        position += 1;
    }
    uses.sort();
    uses.dedup();
    let mut precisions = Vec::new();
    for group in uses.chunk_by(|one, other| one.0 == other.0) {
        if let [(key, Some(precision))] = group {
            precisions.push((key.clone(), *precision));
        }
    }
    precisions
}

/// A file's code with those calls in it.
pub struct Rewritten {
    pub code: Vec<u8>,
    pub insertions: Insertions,
}

/// The texts that were inserted, each with the offset in the file that it stands before. They are
/// in order.
#[derive(Default)]
pub struct Insertions(Vec<(usize, &'static str)>);

impl Insertions {
    /// From an offset in the code to that in the file.
    pub fn original_offset(&self, mut offset: usize) -> usize {
        for &(at, text) in &self.0 {
            if offset > at {
                offset = offset.saturating_sub(text.len()).max(at);
            }
        }
        offset
    }
}

/// Turns `'%f' % x` into a call. Code that can't be read stays as it is, for the library to report.
pub fn rewrite(file: &[u8]) -> Rewritten {
    let mut code = file.to_vec();
    let mut insertions = Vec::new();
    let tokens = if file.contains(&b'%') {
        tokens(file)
    } else {
        Vec::new()
    };
    for (index, token) in tokens.iter().enumerate() {
        let binds_to_the_left = index > 0 && tokens[index - 1].binds_as_tightly_as_percent();
        if token.class != Class::FloatFormat || binds_to_the_left {
            continue;
        }
        if let Some(percent) = tokens.get(index + 1)
            && percent.class == Class::Simple(Simple::Percent)
            && let Some(end) = end_of_operand(&tokens[index + 2..])
        {
            code[percent.start] = b',';
            insertions.extend([(token.start, CALL), (end, ")")]);
        }
    }
    insertions.sort_unstable();

    let mut rewritten = Vec::with_capacity(code.len());
    let mut copied = 0;
    for &(at, text) in &insertions {
        rewritten.extend_from_slice(&code[copied..at]);
        rewritten.extend_from_slice(text.as_bytes());
        copied = at;
    }
    rewritten.extend_from_slice(&code[copied..]);
    Rewritten {
        code: rewritten,
        insertions: Insertions(insertions),
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Simple(Simple),
    /// A string with a `%f`.
    FloatFormat,
    /// A name, a number or any other string.
    Atom,
    Other,
}

struct Token {
    class: Class,
    start: usize,
    end: usize,
}

impl Token {
    /// A sign before a string is never valid, so `+` and `-` are not among these.
    fn binds_as_tightly_as_percent(&self) -> bool {
        use Simple::{Asterisk, Import, Importbin, Importstr, Percent, Slash};
        matches!(
            self.class,
            Class::Simple(Asterisk | Slash | Percent | Import | Importstr | Importbin)
        )
    }
}

fn tokens(file: &[u8]) -> Vec<Token> {
    let arena = Arena::new();
    let interner = StrInterner::new();
    let mut spans = SpanManager::new();
    let (context, _) = spans.insert_source_context(file.len());
    let lexer = Lexer::new(&arena, &arena, &interner, &mut spans, context, file);
    let mut tokens = Vec::new();
    for token in lexer.lex_to_eof(false).unwrap_or_default() {
        let class = match token.kind {
            TokenKind::Simple(simple) => Class::Simple(simple),
            TokenKind::String(text) | TokenKind::TextBlock(text)
                if !float_precisions(text).is_empty() =>
            {
                Class::FloatFormat
            }
            TokenKind::String(_)
            | TokenKind::TextBlock(_)
            | TokenKind::Ident(_)
            | TokenKind::Number(_) => Class::Atom,
            _ => Class::Other,
        };
        let (_, start, end) = spans.get_span(token.span);
        tokens.push(Token { class, start, end });
    }
    tokens
}

/// Where the operand that these tokens start with ends: its signs, one value, and that value's
/// fields, indexes and calls. `None` for one that starts with a keyword such as `if`.
fn end_of_operand(tokens: &[Token]) -> Option<usize> {
    use Simple::{Dollar, Dot, Minus, Plus, Self_, Super, Tailstrict};
    use Simple::{LeftBrace, LeftBracket, LeftParen, RightBrace, RightBracket, RightParen};
    let mut depth = 0;
    let mut needs_value = true;
    let mut end = None;
    for token in tokens {
        match token.class {
            Class::Simple(LeftParen | LeftBracket | LeftBrace) => depth += 1,
            Class::Simple(RightParen | RightBracket | RightBrace) if depth > 0 => {
                depth -= 1;
                needs_value = false;
            }
            _ if depth > 0 => {}
            Class::Simple(Minus | Plus) if needs_value => {}
            Class::Atom | Class::Simple(Self_ | Super | Dollar) if needs_value => {
                needs_value = false;
            }
            _ if needs_value => return None,
            Class::Simple(Dot) => needs_value = true,
            Class::Simple(Tailstrict) => {}
            _ => return end,
        }
        end = Some(token.end);
    }
    None
}
