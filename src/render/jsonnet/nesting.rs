//! Measures how deep a Jsonnet file nests, before a parser that recurses gets to see it.

use std::mem;

use rsjsonnet_lang::arena::Arena;
use rsjsonnet_lang::interner::StrInterner;
use rsjsonnet_lang::lexer::Lexer;
use rsjsonnet_lang::span::SpanManager;
use rsjsonnet_lang::token::{STokenKind as Token, TokenKind};

/// The inside of one pair of brackets. Depths count from the top of the file.
#[derive(Default)]
struct Level {
    is_object: bool,
    /// The depth at the start of each item.
    start: usize,
    /// The depth here. A keyword that takes the rest of an expression adds to it, as in a chain of
    /// `else if`.
    depth: usize,
    /// The depth of the expression just read, which each `.field`, `[index]` or `(call)` pushes
    /// further down.
    operand: usize,
    deepest: usize,
    /// How many `local` and `assert` still wait for their `;`. Until then a comma ends no item.
    open_statements: usize,
}

/// How deep the source nests. It is never less than the levels that the parser would recurse.
pub fn depth(source: &[u8]) -> usize {
    let arena = Arena::new();
    let interner = StrInterner::new();
    let mut spans = SpanManager::new();
    let (context, _) = spans.insert_source_context(source.len());
    // What can't be split into tokens never reaches the parser.
    let tokens =
        Lexer::new(&arena, &arena, &interner, &mut spans, context, source).lex_to_eof(false);
    let mut outer_levels = Vec::new();
    let mut level = Level::default();
    let mut deepest = 0;
    let mut previous = None;
    for token in tokens.unwrap_or_default() {
        let token = match token.kind {
            TokenKind::Simple(token) => Some(token),
            _ => None,
        };
        match token {
            Some(Token::LeftBrace | Token::LeftBracket | Token::LeftParen) => {
                let inner = Level {
                    is_object: token == Some(Token::LeftBrace),
                    start: level.depth + 1,
                    depth: level.depth + 1,
                    ..Level::default()
                };
                outer_levels.push(mem::replace(&mut level, inner));
            }
            Some(Token::RightBrace | Token::RightBracket | Token::RightParen) => {
                let inner = mem::replace(&mut level, outer_levels.pop().unwrap_or_default());
                level.operand = inner.deepest.max(level.operand + 1);
            }
            Some(Token::Dot | Token::In) => level.operand = level.operand.max(level.depth) + 1,
            Some(Token::Local | Token::Assert) => {
                // As a member of an object, it ends at a comma and has no `;`.
                let is_member = level.is_object
                    && level.open_statements == 0
                    && matches!(previous, Some(Token::LeftBrace | Token::Comma));
                if !is_member {
                    level.open_statements += 1;
                }
                level.depth += 1;
            }
            Some(
                Token::If
                | Token::Function
                | Token::Error
                | Token::Import
                | Token::Importstr
                | Token::Importbin,
            ) => {
                level.depth += 1;
            }
            Some(Token::Semicolon) => {
                level.open_statements = level.open_statements.saturating_sub(1);
                level.operand = 0;
            }
            Some(Token::Comma) if level.open_statements == 0 => {
                level.depth = level.start;
                level.operand = 0;
            }
            _ => {}
        }
        level.deepest = level.deepest.max(level.depth).max(level.operand);
        deepest = deepest.max(level.deepest);
        previous = token;
    }
    deepest
}
