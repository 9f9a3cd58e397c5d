//! Measures how deep a Jsonnet file nests, before a parser that recurses gets to see it.

use rsjsonnet_lang::arena::Arena;
use rsjsonnet_lang::interner::StrInterner;
use rsjsonnet_lang::lexer::Lexer;
use rsjsonnet_lang::span::SpanManager;
use rsjsonnet_lang::token::{STokenKind as Token, TokenKind};

/// The inside of one pair of brackets.
#[derive(Clone, Copy, Default)]
struct Level {
    /// The depth at the start of each item.
    start: usize,
    is_object: bool,
    /// How many `local` and `assert` still wait for their `;`. Until then a comma ends no item.
    open: usize,
}

/// Each bracket is a level, and so is each keyword that takes the rest of an expression, as in a chain of `else if`.
pub fn depth(source: &[u8]) -> usize {
    let (arena, interner, mut spans) = (Arena::new(), StrInterner::new(), SpanManager::new());
    let (context, _) = spans.insert_source_context(source.len());
    // What can't be split into tokens never reaches the parser.
    let tokens = Lexer::new(&arena, &arena, &interner, &mut spans, context, source).lex_to_eof(false);
    let (mut outer, mut level) = (Vec::new(), Level::default());
    let (mut depth, mut deepest, mut previous) = (0, 0, None);
    for token in tokens.unwrap_or_default() {
        let token = if let TokenKind::Simple(token) = token.kind { Some(token) } else { None };
        match token {
            Some(Token::LeftBrace | Token::LeftBracket | Token::LeftParen) => {
                outer.push((level, depth));
                depth += 1;
                level = Level { start: depth, is_object: token == Some(Token::LeftBrace), open: 0 };
            }
            Some(Token::RightBrace | Token::RightBracket | Token::RightParen) => {
                (level, depth) = outer.pop().unwrap_or((level, depth));
            }
            Some(Token::Local | Token::Assert) => {
                let is_member = level.is_object && matches!(previous, Some(Token::LeftBrace | Token::Comma));
                level.open += usize::from(!is_member);
                depth += 1;
            }
            Some(Token::If | Token::Function | Token::Error | Token::Import | Token::Importstr | Token::Importbin) => {
                depth += 1;
            }
            Some(Token::Semicolon) => level.open = level.open.saturating_sub(1),
            Some(Token::Comma) if level.open == 0 => depth = level.start,
            _ => {}
        }
        (deepest, previous) = (deepest.max(depth), token);
    }
    deepest
}
