//! Finding the end of a bracketed group without lexing it: for text that is kept as it is, or was read before.

use smallvec::SmallVec;

use crate::core::limits;

/// Why a group has no end. Each holds the offset of the bracket or quote at fault.
#[derive(Clone, Copy)]
pub(in super::super) enum GroupFault {
    OpenBracket(usize),
    OpenString(usize),
    TooDeep(usize),
}

const IS_MARK: [bool; 256] = {
    let (mut table, marks, mut index) = ([false; 256], b"\"<>()[]{}", 0);
    while index < marks.len() {
        table[marks[index] as usize] = true;
        index += 1;
    }
    table
};

/// The offset after the partner of the bracket at `start`.
///
/// Inside round, square or curly brackets only those of the same kind count, so `<(d0 >= 0)>` is one group. The `>` of
/// `->` closes nothing, and `//` begins no comment.
pub(in super::super) fn group_end(text: &[u8], start: usize) -> Result<usize, GroupFault> {
    let mut outer = SmallVec::<[u8; 16]>::new();
    let (mut innermost, mut at) = (text[start], start + 1);
    loop {
        at += text[at..].iter().position(|&byte| IS_MARK[usize::from(byte)]).ok_or(GroupFault::OpenBracket(start))?;
        match (innermost, text[at]) {
            (_, b'"') => at = string_end(text, at)?,
            (b'<', b'>') if text[at - 1] == b'-' => {}
            (b'<', b'>') | (b'(', b')') | (b'[', b']') | (b'{', b'}') => match outer.pop() {
                Some(bracket) => innermost = bracket,
                None => return Ok(at + 1),
            },
            (b'<', b')' | b']' | b'}') => return Err(GroupFault::OpenBracket(start)),
            (b'<', opener) | (b'(', opener @ b'(') | (b'[', opener @ b'[') | (b'{', opener @ b'{') => {
                if outer.len() > limits::NESTING + 2 {
                    return Err(GroupFault::TooDeep(at));
                }
                outer.push(std::mem::replace(&mut innermost, opener));
            }
            _ => {}
        }
        at += 1;
    }
}

/// The offset of the quote that closes the one at `start`.
fn string_end(text: &[u8], start: usize) -> Result<usize, GroupFault> {
    let mut at = start + 1;
    loop {
        at += memchr::memchr3(b'"', b'\\', b'\n', &text[at..]).ok_or(GroupFault::OpenString(start))?;
        match text[at..] {
            [b'"', ..] => return Ok(at),
            [b'\\', escaped, ..] if escaped != b'\n' => at += 2,
            _ => return Err(GroupFault::OpenString(start)),
        }
    }
}
