//! Text files in the encodings that people save them in.

use std::str::FromStr;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{DecoderResult, Encoding, GBK, UTF_8, UTF_16BE, UTF_16LE};
use irloom::{Location, Severity};

use super::Reading;
use crate::story::common::language::Mistake;
use crate::story::input::messages::{BAD_ENCODING, NOT_TEXT, UNSURE_ENCODING, ZERO_BYTE};

/// With fewer bytes beyond ASCII than this, a guess is worth a remark.
const ENOUGH_EVIDENCE: usize = 40;

/// The value of `--encoding`.
pub(super) struct Label(&'static Encoding);

impl FromStr for Label {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let encoding = Encoding::for_label_no_replacement(name.as_bytes());
        encoding.map(Label).ok_or("no such encoding; try utf-8, utf-16, gbk, big5 or shift_jis")
    }
}

/// The file's text, with every line ending in `\n`.
pub(super) fn decode(reading: &Reading<'_>) -> Result<String, Mistake> {
    let bytes = reading.input.bytes();
    if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(super::archive::COMPOUND_FILE) {
        return Err(reading.fault(&NOT_TEXT, &[]));
    }
    let named = || reading.step.option::<Label>("encoding").map(|label| (label.0, 0));
    let (encoding, mark) = Encoding::for_bom(bytes).or_else(named).unwrap_or_else(|| (guess(reading), 0));
    let mut decoder = encoding.new_decoder_without_bom_handling();
    let room = decoder.max_utf8_buffer_length_without_replacement(bytes.len()).unwrap_or_default();
    let mut text = String::with_capacity(room);
    let (result, _) = decoder.decode_to_string_without_replacement(&bytes[mark..], &mut text, true);
    if text.contains('\r') {
        text = text.replace("\r\n", "\n").replace('\r', "\n");
    }
    if let Some((before, _)) = text.split_once('\0') {
        return Err(reading.fault(&ZERO_BYTE, &[&(before.matches('\n').count() + 1)]));
    }
    match result {
        DecoderResult::InputEmpty => Ok(text),
        _ => Err(reading.fault(&BAD_ENCODING, &[&encoding.name(), &(text.matches('\n').count() + 1)])),
    }
}

fn guess(reading: &Reading<'_>) -> &'static Encoding {
    let bytes = reading.input.bytes();
    let remark = |encoding: &'static Encoding| {
        let remark = reading.fault(&UNSURE_ENCODING, &[&encoding.name()]);
        reading.step.report(remark.diagnostic(Severity::Note, Location::UNKNOWN));
    };
    if let Some((encoding, is_sure)) = bytes.contains(&0).then(|| utf16(bytes)).flatten() {
        if !is_sure {
            remark(encoding);
        }
        return encoding;
    }
    if str::from_utf8(bytes).is_ok() || is_damaged_utf8(bytes) {
        return UTF_8;
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    let mut encoding = detector.guess(None, Utf8Detection::Deny);
    let evidence = bytes.iter().filter(|byte| !byte.is_ascii()).count();
    // A few Chinese characters can pass for Cyrillic or Thai, or for Korean.
    let is_paired = bytes.split(u8::is_ascii).all(|run| run.len() % 2 == 0);
    let is_foreign = encoding.is_single_byte() || encoding == encoding_rs::EUC_KR || encoding == encoding_rs::EUC_JP;
    if evidence < ENOUGH_EVIDENCE && is_paired && is_foreign {
        encoding = GBK;
    }
    if evidence < ENOUGH_EVIDENCE || encoding.is_single_byte() {
        remark(encoding);
    }
    encoding
}

/// UTF-16 and whether that is sure, unless the zeros are strays in other text.
///
/// In UTF-16 they are the high halves of ASCII characters, of which line ends are the surest.
fn utf16(bytes: &[u8]) -> Option<(&'static Encoding, bool)> {
    let (units, []) = bytes.as_chunks::<2>() else { return None };
    let evidence = |zero: usize| {
        let ascii = || units.iter().filter(|unit| unit[zero] == 0 && unit[1 - zero] != 0);
        (ascii().filter(|unit| matches!(unit[1 - zero], b'\n' | b'\r')).count(), ascii().count())
    };
    let (little, big) = (evidence(1), evidence(0));
    let (line_ends, ascii) = little.max(big);
    // A byte like a line end may also be half of a Chinese character.
    let seeming_ends = bytes.iter().filter(|byte| matches!(byte, b'\n' | b'\r')).count();
    let is_sure = ascii * 4 >= units.len() || line_ends > 1;
    let is_likely = line_ends * 2 > seeming_ends || str::from_utf8(bytes).is_err();
    (is_sure || is_likely).then_some((if little >= big { UTF_16LE } else { UTF_16BE }, is_sure))
}

/// Whether nearly all that is not ASCII is UTF-8, so that another encoding would garble the whole text.
fn is_damaged_utf8(bytes: &[u8]) -> bool {
    let (mut good, mut bad) = (0, 0);
    for chunk in bytes.utf8_chunks() {
        good += chunk.valid().bytes().filter(|byte| !byte.is_ascii()).count();
        bad += chunk.invalid().len();
    }
    good >= bad * 8
}
