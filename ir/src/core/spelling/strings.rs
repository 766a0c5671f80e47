//! String literals. They hold any bytes; text in any script is written as it is.

use std::borrow::Cow;

pub(crate) fn write_quoted(out: &mut String, bytes: &[u8]) {
    out.push('"');
    if bytes.iter().all(|&byte| matches!(byte, b' '..=b'~') && byte != b'"' && byte != b'\\')
        && let Ok(plain) = std::str::from_utf8(bytes)
    {
        out.push_str(plain);
        return out.push('"');
    }
    for chunk in bytes.utf8_chunks() {
        let mut rest = chunk.valid();
        while let Some((at, character)) = rest.char_indices().find(|&(_, character)| needs_escape(character)) {
            out.push_str(&rest[..at]);
            rest = &rest[at + character.len_utf8()..];
            match character {
                '"' => out.push_str("\\\""),
                '\\' => out.push_str("\\\\"),
                '\n' => out.push_str("\\n"),
                '\t' => out.push_str("\\t"),
                _ => write_hex(out, character.encode_utf8(&mut [0; 4]).as_bytes()),
            }
        }
        out.push_str(rest);
        write_hex(out, chunk.invalid());
    }
    out.push('"');
}

/// Besides quotes and controls, the invisible characters that break lines or reorder text.
#[inline]
fn needs_escape(character: char) -> bool {
    matches!(character, '"' | '\\' | '\0'..='\x1f' | '\x7f'..='\u{9f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
}

fn write_hex(out: &mut String, bytes: &[u8]) {
    for byte in bytes {
        out.push('\\');
        out.extend([byte >> 4, byte & 15].map(|digit| char::from(b"0123456789ABCDEF"[usize::from(digit)])));
    }
}

/// The bytes of a literal with its quotes, or the offset of a bad escape.
pub(crate) fn unquote(literal: &str) -> Result<Cow<'_, [u8]>, usize> {
    let mut rest = &literal.as_bytes()[1..literal.len() - 1];
    if !rest.contains(&b'\\') {
        return Ok(rest.into());
    }
    let digit = |byte: &u8| char::from(*byte).to_digit(16).map(|digit| digit as u8);
    let mut bytes = Vec::with_capacity(rest.len());
    while let Some(at) = memchr::memchr(b'\\', rest) {
        bytes.extend_from_slice(&rest[..at]);
        let fault = literal.len() - 1 - rest.len() + at;
        let (byte, length) = match &rest[at + 1..] {
            [b'n', ..] => (b'\n', 2),
            [b't', ..] => (b'\t', 2),
            [same @ (b'"' | b'\\'), ..] => (*same, 2),
            [high, low, ..] => (digit(high).ok_or(fault)? << 4 | digit(low).ok_or(fault)?, 3),
            _ => return Err(fault),
        };
        bytes.push(byte);
        rest = &rest[at + length..];
    }
    bytes.extend_from_slice(rest);
    Ok(bytes.into())
}
