//! Plain text: a line is a paragraph, and `# ` starts a heading.

use irloom::Style;

use super::arrange::introduces_code;
use super::content::{Content, Line, Piece, Shape};
use super::encoding;
use super::reading::Reading;
use crate::story::common::language::Mistake;

pub(super) fn read(reading: &Reading<'_>) -> Result<Content, Mistake> {
    let source = encoding::decode(reading)?;
    let mut content = Content::default();
    let mut lines = (1..).zip(source.lines());
    let mut expects_code = false;
    while let Some((number, text)) = lines.next() {
        let is_fence = |text: &str| text.trim_start().starts_with("```");
        let title = text.strip_prefix('#').and_then(|rest| rest.trim_start_matches('#').strip_prefix(' '));
        let shape = if expects_code && is_fence(text) {
            let code = lines.by_ref().map(|(_, text)| text).take_while(|text| !is_fence(text));
            Shape::Code(code.map(str::to_owned).collect())
        } else if let Some(title) = title {
            Shape::Heading(Line::of(title, Style::PLAIN))
        } else {
            Shape::Paragraph(Line::of(text, Style::PLAIN))
        };
        if !text.trim().is_empty() {
            expects_code = introduces_code(text);
        }
        content.push(Piece::new(number, shape));
    }
    Ok(content)
}
