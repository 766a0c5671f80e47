//! Drawing a stand-in for a picture: a framed panel with its description.

use ab_glyph::{Font, FontRef, PxScale, ScaleFont, point};

use crate::story::game::font::Typeface;
use crate::story::vnast::Picture;

/// Pixels index a palette: 0 is transparent, and the rest run from the panel's colour to white.
const PANEL: u8 = 1;
const FRAME: u8 = 110;
const PANEL_COLORS: [[u8; 3]; 6] =
    [[52, 84, 122], [104, 62, 104], [48, 102, 92], [128, 82, 52], [76, 74, 128], [124, 58, 66]];

/// A PNG file.
pub(super) fn draw(picture: &Picture, typeface: Option<&Typeface>) -> Vec<u8> {
    let [width, height, left, top, right, bottom] =
        [picture.width, picture.height, picture.left, picture.top, picture.right, picture.bottom]
            .map(|length| length as usize);
    let text = picture.placeholder.as_deref().unwrap_or_default();
    let mut pixels = vec![0; width * height];
    let border = (right - left).min(bottom - top) / 100;
    for (y, row) in pixels.chunks_exact_mut(width).enumerate().take(bottom).skip(top) {
        row[left..right].fill(FRAME);
        if (top + border..bottom - border).contains(&y) {
            row[left + border..right - border].fill(PANEL);
        }
    }
    if let Some(typeface) = typeface {
        letter(&typeface.font(), text, picture, |x, y, coverage| {
            if (left..right).contains(&x) && (top..bottom).contains(&y) {
                pixels[y * width + x] = pixels[y * width + x].max((coverage * 255.0) as u8);
            }
        });
    }

    let panel = PANEL_COLORS[crc32fast::hash(text.as_bytes()) as usize % PANEL_COLORS.len()];
    let shade = |level: u32| panel.map(|channel| channel + ((255 - u32::from(channel)) * level / 255) as u8);
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, picture.width, picture.height);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette((0..256).flat_map(shade).collect::<Vec<u8>>());
    encoder.set_trns(vec![0]);
    encoder.set_compression(png::Compression::Fast);
    encoder.set_filter(png::Filter::Up);
    let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(&pixels).and(writer.finish()));
    written.expect("a verified picture can be encoded into memory");
    file
}

/// Lines of at most this width, broken at a space where there is one.
fn wrap(text: &str, room: f32, width_of: impl Fn(&str) -> f32) -> Vec<String> {
    let mut lines = vec![String::new()];
    for c in text.chars().take(400) {
        let Some(line) = lines.last_mut() else { break };
        line.push(if c.is_control() { ' ' } else { c });
        if width_of(line) > room && line.len() > c.len_utf8() {
            let rest =
                line.split_off(line.rfind(' ').map_or(line.floor_char_boundary(line.len() - 1), |space| space + 1));
            lines.push(rest);
        }
    }
    lines
}

/// Writes clear of the dialogue box, and on a background also above the sprites.
fn letter(font: &FontRef<'_>, text: &str, picture: &Picture, mut plot: impl FnMut(usize, usize, f32)) {
    let width = (picture.right - picture.left) as f32;
    let height = (picture.bottom - picture.top) as f32;
    let font = font.as_scaled(PxScale::from(width.min(height) / if text.chars().count() > 40 { 16.0 } else { 8.0 }));
    let width_of = |line: &str| line.chars().map(|c| font.h_advance(font.glyph_id(c))).sum::<f32>();
    let lines = wrap(text, width * 0.9, width_of);
    let share_above = if width > height { 0.04 } else { 0.33 };
    let mut y =
        picture.top as f32 + ((height - lines.len() as f32 * font.height()) * share_above).max(0.0) + font.ascent();
    for line in &lines {
        let mut x = picture.left as f32 + (width - width_of(line.trim_end())) / 2.0;
        for id in line.chars().map(|c| font.glyph_id(c)) {
            if let Some(outline) = font.outline_glyph(id.with_scale_and_position(font.scale(), point(x, y))) {
                let corner = outline.px_bounds().min;
                outline.draw(|dx, dy, coverage| {
                    plot((corner.x + dx as f32) as usize, (corner.y + dy as f32) as usize, coverage)
                });
            }
            x += font.h_advance(id);
        }
        y += font.height();
    }
}
