//! Rewriting a file in place must not lose what the IR does not hold.

use irloom::io::Input;
use irloom::syntax::outline::{LexemeKind, Outline};
use irloom::{Context, Diagnostic};

use super::command_line::Request;
use crate::common::arguments::is_same_file;
use crate::common::reading::SPLIT_MARKER;

/// Refuses to print over an input that has `//` comments.
pub(super) fn check_comments(context: &Context, request: &Request) -> Result<(), Diagnostic> {
    let Some(output) = &request.output else { return Ok(()) };
    if !request.steps.iter().any(|(name, input)| name == "ir" && is_same_file(input, output)) {
        return Ok(());
    }
    // If it cannot be read, the run says so.
    let Ok(source) = Input::read(output).and_then(|input| input.into_text(context)) else { return Ok(()) };
    if !source.text.contains("//") {
        return Ok(());
    }
    let outline = Outline::new(context, source, &request.reading.options);
    let is_lost = |index: &usize| {
        outline.lexemes[*index].kind == LexemeKind::Comment && outline.slice(*index).trim_end() != SPLIT_MARKER
    };
    let Some(first) = (0..outline.lexemes.len()).find(is_lost) else { return Ok(()) };
    let line = outline.line_of(outline.lexemes[first].range.start) + 1;
    let fault =
        format!("rewriting `{}` in place would lose its `//` comments, the first on line {line}", output.display());
    Err(Diagnostic::from(fault).with_help("name another file, or write them as `comment \"...\"` ops, which are kept"))
}
