//! WAV files. Engines play only those of 16 bits, and recorders often write 24 or 32.

use std::io::Cursor;

use hound::WavReader;

/// Whether its samples are plain numbers, which can be played or converted.
pub(super) fn is_usable(bytes: &[u8]) -> bool {
    WavReader::new(Cursor::new(bytes)).is_ok()
}

/// The same sound in 16 bits, unless it has them.
#[cfg(feature = "player")]
pub(crate) fn in_16_bits(bytes: &[u8]) -> Result<Option<Vec<u8>>, hound::Error> {
    use hound::{SampleFormat, WavSpec, WavWriter};

    let reader = WavReader::new(Cursor::new(bytes))?;
    let spec = reader.spec();
    let bits = reader.spec().bits_per_sample;
    let samples: Box<dyn Iterator<Item = Result<i16, hound::Error>>> = match spec.sample_format {
        SampleFormat::Int if bits == 16 => return Ok(None),
        SampleFormat::Int => {
            Box::new(reader.into_samples::<i32>().map(|sample| Ok(((i64::from(sample?) << 16) >> bits) as i16)))
        }
        SampleFormat::Float => Box::new(reader.into_samples::<f32>().map(|sample| Ok((sample? * 32768.0) as i16))),
    };
    let mut converted = Cursor::new(Vec::new());
    let mut writer =
        WavWriter::new(&mut converted, WavSpec { bits_per_sample: 16, sample_format: SampleFormat::Int, ..spec })?;
    for sample in samples {
        writer.write_sample(sample?)?;
    }
    writer.finalize()?;
    Ok(Some(converted.into_inner()))
}
