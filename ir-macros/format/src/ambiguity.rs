//! Refuses formats that the reader could take in two ways.
//!
//! The reader enters an optional part when its first token fits. If that token belongs to a field and
//! a literal comes next, the literal must fit too. So an optional part is sound when nothing that can
//! follow it opens the same way.

use crate::{Error, Field, Piece, Place, Role, Start};

/// How a stretch of text opens.
#[derive(Clone)]
struct Opening {
    start: Start,
    /// The literal that must come right after the first piece.
    then: Option<String>,
    /// For a comma, how the piece after it opens.
    after_comma: Vec<Start>,
    spelling: String,
}

pub(crate) fn check(pieces: &[Piece], fields: &[Field]) -> Result<(), Error> {
    check_sequence(&without_spaces(pieces), &[], fields, None)
}

fn without_spaces(pieces: &[Piece]) -> Vec<Piece> {
    let strip = |piece: &Piece| match piece {
        Piece::Space => None,
        Piece::Optional(inner) => Some(Piece::Optional(without_spaces(inner))),
        other => Some(other.clone()),
    };
    pieces.iter().filter_map(strip).collect()
}

/// `present` is a field that is known to be there, as the only one of its group.
fn check_sequence(pieces: &[Piece], follow: &[Opening], fields: &[Field], present: Option<usize>) -> Result<(), Error> {
    for (position, piece) in pieces.iter().enumerate() {
        let next = openings(&pieces[position + 1..], follow, fields);
        if let Piece::Optional(inner) = piece {
            let is_alone =
                |&first: &usize| inner.iter().all(|piece| first_field(piece).is_none_or(|field| field == first));
            check_sequence(inner, &next, fields, first_field(piece).filter(is_alone))?;
        }
        let Some(index) = first_field(piece) else { continue };
        let ambiguous = |message| Err(Error { message, place: Place::Field(index) });
        for own in own_openings(piece, None, fields) {
            let rival = next.iter().find(|other| {
                alike(&own.start, &other.start)
                    && (own.then.is_none() || own.then == other.then || matches!(own.start, Start::Literal(_)))
            });
            if let Some(rival) = rival.filter(|_| may_be_absent(piece, fields) && present != Some(index)) {
                return ambiguous(format!(
                    "the syntax is ambiguous: `{}` may be absent, and `{}` after it starts alike; put a different keyword before one of them",
                    own.spelling, rival.spelling
                ));
            }
            let continues = |other: &Opening| other.after_comma.iter().any(|start| alike(&own.start, start));
            if matches!(piece, Piece::Field(_) | Piece::TypeOf(_)) && fields[index].list && next.iter().any(continues) {
                return ambiguous(format!(
                    "the syntax is ambiguous: nothing marks the end of the list `{}`; put it in parentheses, or last",
                    own.spelling
                ));
            }
        }
    }
    Ok(())
}

fn first_field(piece: &Piece) -> Option<usize> {
    match piece {
        Piece::Optional(inner) => inner.iter().find_map(first_field),
        other => other.field(),
    }
}

fn may_be_absent(piece: &Piece, fields: &[Field]) -> bool {
    match *piece {
        Piece::Optional(_) | Piece::Dictionary { .. } => true,
        Piece::Field(index) | Piece::TypeOf(index) => fields[index].optional && fields[index].role != Role::Region,
        _ => false,
    }
}

/// Every way that `pieces`, and then `follow`, can open.
fn openings(pieces: &[Piece], follow: &[Opening], fields: &[Field]) -> Vec<Opening> {
    let mut found = Vec::new();
    for (position, piece) in pieces.iter().enumerate() {
        let rest = &pieces[position + 1..];
        let mut own = own_openings(piece, rest.first(), fields);
        if *piece == Piece::Literal(",".into()) {
            own[0].after_comma = openings(rest, follow, fields).into_iter().map(|opening| opening.start).collect();
        }
        found.extend(own);
        if !may_be_absent(piece, fields) {
            return found;
        }
    }
    found.extend_from_slice(follow);
    found
}

fn own_openings(piece: &Piece, next: Option<&Piece>, fields: &[Field]) -> Vec<Opening> {
    let (start, spelling) = match piece {
        Piece::Space => return Vec::new(),
        // The first piece of a group is there whenever the group is.
        Piece::Optional(inner) if inner.iter().filter_map(Piece::field).count() == 1 && inner[0].field().is_some() => {
            return own_openings(&inner[0], inner.get(1), fields);
        }
        Piece::Optional(inner) => return openings(inner, &[], fields),
        Piece::Literal(text) => (Start::Literal(text.clone()), text.clone()),
        Piece::Field(index) => (fields[*index].start.clone(), format!("${}", fields[*index].name)),
        Piece::TypeOf(index) => (Start::Type, format!("type(${})", fields[*index].name)),
        Piece::TypeList(index) => (Start::Type, format!("type-list(${})", fields[*index].name)),
        Piece::Dictionary { has_keyword: true } => (Start::Literal("attributes".into()), "attributes".into()),
        // The reader tells a dictionary from a region, and takes it for an operand only if one is required.
        Piece::Dictionary { has_keyword: false } => (Start::Dictionary, "attr-dict".into()),
        Piece::Directive { name, .. } => (Start::Directive, format!("custom<{name}>")),
        Piece::ArgumentsOf(index) => (Start::Literal("(".into()), format!("args(${})", fields[*index].name)),
    };
    let then = match next {
        Some(Piece::Literal(text)) => Some(text.clone()),
        _ => None,
    };
    vec![Opening { start, then, after_comma: Vec::new(), spelling }]
}

fn alike(a: &Start, b: &Start) -> bool {
    let covers = |wide: &Start, narrow: &Start| match (wide, narrow) {
        (Start::Item, Start::Number | Start::String | Start::Symbol | Start::Other(_)) => true,
        (Start::Item, Start::Literal(text)) => matches!(text.as_str(), "[" | "true" | "false"),
        (Start::Type, Start::Literal(text)) => text == "(",
        _ => false,
    };
    a == b && *a != Start::Directive || covers(a, b) || covers(b, a)
}
