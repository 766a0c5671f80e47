//! Mutations that tend to keep text well-formed, so that inputs get past the first check.

use std::ops::Range;

use fastrand::Rng;

const NUMBERS: &str = "0 1 2 3 7 8 9 16 31 32 33 63 64 65 127 128 129 255 256 257 4096 65535 65536 16777215 -1 -128 \
                       2147483647 2147483648 -2147483648 4294967295 4294967296 9223372036854775807 \
                       -9223372036854775808 18446744073709551615 340282366920938463463374607431768211455";

/// Changes the first `size` bytes of `data`, and gives the new size. A third of the time it is libFuzzer's turn.
pub fn mutate(data: &mut [u8], size: usize, room: usize, seed: u32) -> usize {
    let mut random = Rng::with_seed(seed.into());
    match (random.u8(..3) > 0).then(|| by_pieces(&data[..size], &mut random)).flatten() {
        Some(new) if new.len() <= room && new != data[..size] => {
            data[..new.len()].copy_from_slice(&new);
            new.len()
        }
        _ => libfuzzer_sys::fuzzer_mutate(data, size, room),
    }
}

fn by_pieces(text: &[u8], random: &mut Rng) -> Option<Vec<u8>> {
    let splice = |at: Range<usize>, new: &[u8]| Some([&text[..at.start], new, &text[at.end..]].concat());
    let choice = random.u8(..10);
    let pieces = match choice {
        0..5 => words(text),
        5..8 if !text.starts_with(b"<") && !text.starts_with(b"{") => lines(text),
        _ => groups(text),
    };
    let piece = random.choice(&pieces)?.clone();
    let is_alike = |other: &&Range<usize>| match text[piece.start] {
        b'a'..=b'z' | b'A'..=b'Z' => text[other.start].is_ascii_alphabetic(),
        b'0'..=b'9' => text[other.start].is_ascii_digit(),
        sigil => text[other.start] == sigil,
    };
    let other = &text[random.choice(pieces.iter().filter(is_alike).collect::<Vec<_>>())?.clone()];
    let own = &text[piece.clone()];
    match (choice, random.u8(..4)) {
        // Another number; in a word such as `i32`, perhaps everywhere, so that the types still agree.
        (0..2, everywhere) => {
            let stem = &own[..own.iter().position(u8::is_ascii_digit)?];
            let new = [stem, random.choice(NUMBERS.split_whitespace().collect::<Vec<_>>())?.as_bytes()].concat();
            if everywhere > 1 { splice(piece, &new) } else { Some(replace_all(text, &pieces, own, &new)) }
        }
        (2..5, 0) => Some(replace_all(text, &pieces, own, other)),
        (2..5, _) | (_, 0) => splice(piece, other),
        (_, 1) => splice(piece, b""),
        _ => splice(piece.end..piece.end, other),
    }
}

fn replace_all(text: &[u8], words: &[Range<usize>], old: &[u8], new: &[u8]) -> Vec<u8> {
    let (mut result, mut done) = (Vec::new(), 0);
    for word in words.iter().filter(|&word| &text[word.clone()] == old) {
        result.extend([&text[done..word.start], new].concat());
        done = word.end;
    }
    [&result, &text[done..]].concat()
}

fn words(text: &[u8]) -> Vec<Range<usize>> {
    let is_letter = |byte: &u8| byte.is_ascii_alphanumeric() || b"%@^#!_.-".contains(byte);
    let class = |byte: &u8| (is_letter(byte), byte.is_ascii());
    let runs = ranges(text.chunk_by(|left, right| class(left) == class(right)));
    runs.filter(|run| class(&text[run.start]) != (false, true)).collect()
}

fn lines(text: &[u8]) -> Vec<Range<usize>> {
    ranges(text.split_inclusive(|&byte| byte == b'\n')).collect()
}

fn ranges<'t>(pieces: impl Iterator<Item = &'t [u8]>) -> impl Iterator<Item = Range<usize>> {
    pieces.scan(0, |end, piece| Some(std::mem::replace(end, *end + piece.len())..*end))
}

/// The elements of XML, and in other text what stands in brackets.
fn groups(text: &[u8]) -> Vec<Range<usize>> {
    let (is_xml, mut open, mut groups) = (text.starts_with(b"<"), Vec::new(), Vec::new());
    let mut is_end_tag = false;
    for (at, &byte) in text.iter().enumerate() {
        match (is_xml, byte) {
            (true, b'<') => {
                is_end_tag = text.get(at + 1) == Some(&b'/');
                open.extend((!is_end_tag).then_some(at));
            }
            (true, b'>') if is_end_tag || text[at - 1] == b'/' => groups.extend(open.pop().map(|start| start..at + 1)),
            (false, b'(' | b'[' | b'{' | b'<') => open.push(at),
            (false, b')' | b']' | b'}' | b'>') if !text[..at].ends_with(b"-") => {
                groups.extend(open.pop().map(|start| start..at + 1));
            }
            _ => {}
        }
    }
    groups
}
