//! Errors, as the editor shows them.

use std::ops::Range;

use irloom::{Diagnostic, Location, LocationKind, Severity};
use serde_json::{Value, json};

use super::document::{Document, Piece, Setup, faults};

/// More would only slow the editor down.
const MOST: usize = 1000;

pub(super) fn of(document: &Document, setup: &Setup<'_>) -> Vec<Value> {
    let of_piece = |piece: Piece<'_>| {
        let mut faults = Vec::from_iter(faults(&piece));
        if faults.len() > MOST {
            faults[MOST].message = format!("{} more faults from here on are not shown", faults.len() - MOST);
        }
        Vec::from_iter(faults.iter().take(MOST + 1).map(|fault| convert(piece, fault)))
    };
    document.pieces(setup).flat_map(of_piece).collect()
}

pub(super) fn crash(document: &Document) -> Value {
    let message = "ir-lsp or a dialect crashed on this text; the server's log says where";
    json!({"range": document.text.range(0..0), "severity": 1, "source": "irloom", "message": message})
}

fn bytes(piece: Piece<'_>, location: Location) -> Option<Range<usize>> {
    let LocationKind::Span { line, column, length, .. } = location.primary(&piece.ir) else { return None };
    let start = piece.line_starts.get((line as usize).checked_sub(1)?)? + (column as usize).saturating_sub(1);
    // A point is hard to see, so it covers the next character of its line.
    let is_at_character = piece.text.as_bytes().get(start).is_some_and(|byte| !matches!(byte, b'\r' | b'\n'));
    Some(start..start + (length as usize).max(is_at_character.into()))
}

fn convert(piece: Piece<'_>, fault: &Diagnostic) -> Value {
    let (mut message, mut related) = (fault.message.clone(), Vec::new());
    for irloom::Note { message: note, location, .. } in &fault.notes {
        match bytes(piece, *location) {
            Some(range) => related.push(json!({"location": piece.location(range), "message": note})),
            None => message.extend(["\n", note]),
        }
    }
    let severity = match fault.severity {
        Severity::Error => 1,
        Severity::Warning => 2,
        _ => 3,
    };
    json!({
        "range": piece.range(bytes(piece, fault.location).unwrap_or_default()),
        "severity": severity,
        "source": "irloom",
        "message": message,
        "relatedInformation": related,
    })
}
