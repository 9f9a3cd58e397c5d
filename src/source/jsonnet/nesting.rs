//! Measures how deep a Jsonnet file nests, before a parser that recurses gets to see it.

use std::mem::replace;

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
    /// The depth here. A keyword that takes the rest of an expression adds to it, as in a chain of `else if`.
    depth: usize,
    /// The depth of the expression just read, which each `.field`, `[index]` or `(call)` pushes further down.
    operand: usize,
    deepest: usize,
    /// How many `local` and `assert` still wait for their `;`. Until then a comma ends no item.
    open: usize,
}

/// Never less than the levels that the parser would recurse.
pub fn depth(source: &[u8]) -> usize {
    let (arena, interner, mut spans) = (Arena::new(), StrInterner::new(), SpanManager::new());
    let (context, _) = spans.insert_source_context(source.len());
    // What can't be split into tokens never reaches the parser.
    let tokens =
        Lexer::new(&arena, &arena, &interner, &mut spans, context, source).lex_to_eof(false);
    let (mut outer, mut level, mut deepest, mut previous) = (Vec::new(), Level::default(), 0, None);
    for token in tokens.unwrap_or_default() {
        let token = if let TokenKind::Simple(token) = token.kind {
            Some(token)
        } else {
            None
        };
        match token {
            Some(Token::LeftBrace | Token::LeftBracket | Token::LeftParen) => {
                let (is_object, start) = (token == Some(Token::LeftBrace), level.depth + 1);
                outer.push(replace(
                    &mut level,
                    Level {
                        is_object,
                        start,
                        depth: start,
                        ..Level::default()
                    },
                ));
            }
            Some(Token::RightBrace | Token::RightBracket | Token::RightParen) => {
                let inner = replace(&mut level, outer.pop().unwrap_or_default());
                level.operand = inner.deepest.max(level.operand + 1);
            }
            Some(Token::Dot | Token::In) => level.operand = level.operand.max(level.depth) + 1,
            Some(Token::Local | Token::Assert) => {
                let is_member = level.is_object
                    && level.open == 0
                    && matches!(previous, Some(Token::LeftBrace | Token::Comma));
                level.open += usize::from(!is_member);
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
                (level.open, level.operand) = (level.open.saturating_sub(1), 0)
            }
            Some(Token::Comma) if level.open == 0 => {
                (level.depth, level.operand) = (level.start, 0)
            }
            _ => {}
        }
        level.deepest = level.deepest.max(level.depth).max(level.operand);
        (deepest, previous) = (deepest.max(level.deepest), token);
    }
    deepest
}
