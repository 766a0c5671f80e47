//! Text files in the encodings that people save them in.

use std::str::FromStr;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};
use irloom::Severity;
use irloom::prelude::*;

use super::archive::COMPOUND_FILE;
use super::reading::Reading;
use crate::story::common::language::Mistake;
use crate::story::input::messages::{BAD_ENCODING, NOT_TEXT, UNSURE_ENCODING, ZERO_BYTE};

#[derive(StepOptions)]
pub(super) struct TextOptions {
    /// The encoding of text scripts, such as gbk, big5 or shift_jis, if the guess is wrong
    #[option(value = "NAME")]
    encoding: Option<Label>,
}

/// The value of `--encoding`.
struct Label(&'static Encoding);

impl FromStr for Label {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let encoding = Encoding::for_label_no_replacement(name.as_bytes());
        encoding.map(Label).ok_or("no such encoding; try utf-8, utf-16, gbk, big5 or shift_jis")
    }
}

/// The file's text, with every line ending in `\n`, and with plain spaces, which the marks of a list or heading need.
pub(super) fn decode(reading: &Reading<'_>) -> Result<String, Mistake> {
    let bytes = reading.input.bytes();
    if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(COMPOUND_FILE) {
        return Err(reading.fault(&NOT_TEXT, &[]));
    }
    let named = reading.step.options::<TextOptions>().encoding.map(|label| label.0);
    // A byte-order mark wins over both.
    let (text, encoding, is_malformed) = named.unwrap_or_else(|| detected(bytes)).decode(bytes);
    let text = text.replace("\r\n", "\n").replace('\r', "\n").replace('\u{a0}', " ");
    let line_of = |c: char| text.split(c).next().unwrap_or_default().matches('\n').count() + 1;
    if text.contains('\0') {
        return Err(reading.fault(&ZERO_BYTE, &[&line_of('\0')]));
    }
    if is_malformed {
        return Err(reading.fault(&BAD_ENCODING, &[&encoding.name(), &line_of(char::REPLACEMENT_CHARACTER)]));
    }
    if named.is_none() && encoding != UTF_8 && Encoding::for_bom(bytes).is_none() {
        let remark = reading.fault(&UNSURE_ENCODING, &[&encoding.name()]);
        reading.step.report(remark.diagnostic(Severity::Note, Location::UNKNOWN));
    }
    Ok(text)
}

fn detected(bytes: &[u8]) -> &'static Encoding {
    // Guessing would take a tenth of a whole build.
    if Encoding::utf8_valid_up_to(bytes) == bytes.len() {
        return UTF_8;
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    // As if more could follow, so that UTF-8 which is cut off in a character is still known, and refused.
    detector.feed(bytes, false);
    detector.guess(None, Utf8Detection::Allow)
}
