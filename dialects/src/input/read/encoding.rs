//! Text files in the encodings that people save them in.

use std::str::FromStr;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{DecoderResult, Encoding, GBK, UTF_8, UTF_16BE, UTF_16LE};
use irloom::{Location, Severity};

use super::Reading;
use crate::input::language::Mistake;
use crate::input::messages::{BAD_ENCODING, NOT_TEXT, UNSURE_ENCODING};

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
    if text.contains('\0') {
        return Err(reading.fault(&NOT_TEXT, &[]));
    }
    if text.contains('\r') {
        text = text.replace("\r\n", "\n").replace('\r', "\n");
    }
    match result {
        DecoderResult::InputEmpty => Ok(text),
        _ => Err(reading.fault(&BAD_ENCODING, &[&encoding.name(), &(text.matches('\n').count() + 1)])),
    }
}

fn guess(reading: &Reading<'_>) -> &'static Encoding {
    let bytes = reading.input.bytes();
    if bytes.contains(&0) {
        return byte_order(bytes);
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
        let remark = reading.fault(&UNSURE_ENCODING, &[&encoding.name()]);
        reading.step.report(remark.diagnostic(Severity::Note, Location::UNKNOWN));
    }
    encoding
}

/// In UTF-16 the zeros are the high halves of ASCII characters, of which line ends are the surest.
fn byte_order(bytes: &[u8]) -> &'static Encoding {
    let score = |zero: usize| -> usize {
        let units = bytes.chunks_exact(2).filter(|unit| unit[zero] == 0);
        units.map(|unit| if unit[1 - zero] == b'\n' { 100 } else { 1 }).sum()
    };
    if score(1) >= score(0) { UTF_16LE } else { UTF_16BE }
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
