//! Where images start on the screen, and how they are spread out.

use std::str::FromStr;

use irloom::Decimal;

use crate::story::vnast::parse::parse_size;
use crate::story::vnast::{Anchor, Picture, Stance};
use crate::story::vnmodel::Rectangle;

/// The screen, in pixels.
#[derive(Clone, Copy)]
pub(super) struct Screen {
    pub(super) width: u32,
    pub(super) height: u32,
}

impl FromStr for Screen {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        parse_size(text).map(|(width, height)| Screen { width, height }).ok_or("write a size such as 1920x1080")
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Place {
    pub(super) rectangle: Rectangle,
    /// The edges of the opaque box, from the rectangle's left edge.
    left: i64,
    right: i64,
    pub(super) is_fixed: bool,
}

/// The bounds on sizes and shares keep every number here far inside the range.
fn int(number: Decimal) -> i64 {
    i64::try_from(number.trunc()).unwrap_or_default()
}

impl Place {
    pub(super) fn standing(picture: &Picture, stance: &Stance, screen: Screen) -> Self {
        let one = Decimal::ONE;
        let two = Decimal::TWO;
        let screen_height = Decimal::from(screen.height);
        let y = int(screen_height * (one - stance.top_height));
        let visible = screen_height - Decimal::from(y);
        let share = one - stance.base_height;
        let scaled = |length: u32| int(Decimal::from(length) * visible / (share * Decimal::from(picture.height)));
        let left = scaled(picture.left);
        let right = scaled(picture.right);
        let centre = Decimal::from(screen.width) * (stance.x_position + one) / two
            + stance.x_offset * Decimal::from(right - left);
        let x = int(centre - Decimal::from(left + right) / two);
        let rectangle = Rectangle { x, y, width: scaled(picture.width), height: scaled(picture.height) };
        Self { rectangle, left, right, is_fixed: false }
    }

    pub(super) fn anchored(picture: &Picture, anchor: &Anchor) -> Self {
        let scaled = |length: u32| int(Decimal::from(length) * anchor.scale);
        let rectangle = Rectangle {
            x: int(anchor.x),
            y: int(anchor.y),
            width: scaled(picture.width),
            height: scaled(picture.height),
        };
        Self { rectangle, left: scaled(picture.left), right: scaled(picture.right), is_fixed: true }
    }

    /// At its own size, centred in the top 70% of the screen.
    pub(super) fn figure(picture: &Picture, screen: Screen) -> Self {
        let left = i64::from(picture.left);
        let right = i64::from(picture.right);
        let x = (i64::from(screen.width) - left - right) / 2;
        let y = (i64::from(screen.height) * 7 - i64::from(picture.top + picture.bottom) * 10) / 20;
        let rectangle = Rectangle { x, y, width: picture.width.into(), height: picture.height.into() };
        Self { rectangle, left, right, is_fixed: false }
    }

    fn span(&self) -> (i64, i64) {
        (self.rectangle.x + self.left, self.rectangle.x + self.right)
    }
}

/// Spreads the places evenly, and gives their indices from left to right. The first `old` were there before.
pub(super) fn spread(places: &mut [Place], old: usize, screen: Screen) -> Vec<usize> {
    let mut ranked: Vec<usize> = (0..old).collect();
    ranked.sort_by_key(|&index| 2 * places[index].span().0 + places[index].right);
    let mut row: Vec<usize> = Vec::new();
    for index in ranked.iter().copied().chain(old..places.len()) {
        let (start, end) = places[index].span();
        let position = row.iter().position(|&other| places[other].span().1 > start).map_or(row.len(), |position| {
            let other = row[position];
            let goes_after = index < old && places[other].span().0 < end && other != ranked[0];
            position + usize::from(goes_after)
        });
        row.insert(position, index);
    }

    let screen_width = i64::from(screen.width);
    let margin = (f64::from(screen.width) * (3.0 - 5_f64.sqrt()) / 8.0) as i64;
    let needed = places.iter().map(|place| place.right - place.left).sum::<i64>() + 2 * margin;
    let mut before = margin;
    for (number, &index) in (1..).zip(&row) {
        let place = &mut places[index];
        let width = place.right - place.left;
        place.rectangle.x = if needed <= screen_width {
            before + number * ((screen_width - needed) / (row.len() as i64 + 1)) - place.left
        } else {
            let [before, width, left, needed] = [before, width, place.left, needed].map(i128::from);
            (((2 * before + width) * i128::from(screen_width) - (width + 2 * left) * needed) / (2 * needed)) as i64
        };
        before += width;
    }
    row
}
