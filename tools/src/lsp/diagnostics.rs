//! Errors, as the editor shows them.

use std::ops::Range;

use gen_lsp_types::{self as lsp, DiagnosticRelatedInformation, DiagnosticSeverity};
use irloom::{Diagnostic, Location, LocationKind, Severity};

use super::document::{Document, Piece, Setup, faults};

/// More would only slow the editor down.
const MOST: usize = 1000;

pub(super) fn of(document: &Document, setup: &Setup<'_>) -> Vec<lsp::Diagnostic> {
    let of_piece = |piece: Piece<'_>| {
        let mut faults = Vec::from_iter(faults(piece.outline));
        if faults.len() > MOST {
            faults[MOST].message = format!("{} more faults from here on are not shown", faults.len() - MOST);
        }
        Vec::from_iter(faults.iter().take(MOST + 1).map(|fault| convert(piece, fault)))
    };
    document.pieces(setup).flat_map(of_piece).collect()
}

pub(super) fn crash(document: &Document) -> lsp::Diagnostic {
    let message = "ir-lsp or a dialect crashed on this text; the server's log says where";
    diagnostic(document.text.range(0..0), DiagnosticSeverity::Error, message.to_owned())
}

fn diagnostic(range: lsp::Range, severity: DiagnosticSeverity, message: String) -> lsp::Diagnostic {
    let message = lsp::Message::String(message);
    lsp::Diagnostic { range, severity: Some(severity), source: Some("irloom".into()), message, ..Default::default() }
}

fn bytes(piece: Piece<'_>, location: Location) -> Option<Range<usize>> {
    let LocationKind::Span { line, column, length, .. } = location.primary(&piece.outline.ir) else { return None };
    let start = piece.outline.line_starts.get((line as usize).checked_sub(1)?)? + (column as usize).saturating_sub(1);
    // A point is hard to see, so it covers the next character of its line.
    let is_at_character = piece.outline.text.as_bytes().get(start).is_some_and(|byte| !matches!(byte, b'\r' | b'\n'));
    Some(start..start + (length as usize).max(is_at_character.into()))
}

fn convert(piece: Piece<'_>, fault: &Diagnostic) -> lsp::Diagnostic {
    let mut message = fault.message.clone();
    let mut related = Vec::new();
    for irloom::Note { message: note, location, .. } in &fault.notes {
        match bytes(piece, *location) {
            Some(range) => {
                related.push(DiagnosticRelatedInformation { location: piece.location(range), message: note.clone() })
            }
            None => message.extend(["\n", note]),
        }
    }
    let severity = match fault.severity {
        Severity::Error => DiagnosticSeverity::Error,
        Severity::Warning => DiagnosticSeverity::Warning,
        _ => DiagnosticSeverity::Information,
    };
    let range = piece.range(bytes(piece, fault.location).unwrap_or_default());
    lsp::Diagnostic { related_information: Some(related), ..diagnostic(range, severity, message) }
}
