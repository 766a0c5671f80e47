//! The version that text and JSON share.

/// The version of the text and JSON formats. A text file may state it on its first line, as
/// `// irloom format 1`; one that states none has version 1.
pub(super) const FORMAT_VERSION: u32 = 1;

/// Refuses a file that states a version which this release cannot read.
pub(super) fn check_version(stated: &str) -> Result<(), String> {
    match stated.parse::<f64>() {
        Ok(version) if (1..=FORMAT_VERSION).any(|known| f64::from(known) == version) => Ok(()),
        Ok(version) if version > FORMAT_VERSION.into() => {
            Err(format!("this file has format {stated}, and this irloom reads up to {FORMAT_VERSION}; upgrade irloom"))
        }
        _ => Err(format!("there is no format `{stated}`; this irloom writes format {FORMAT_VERSION}")),
    }
}
