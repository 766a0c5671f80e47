//! Where images start on the screen, and how they are spread out.

use std::str::FromStr;

use irloom::Decimal;

use crate::story::vnast::parse::parse_size;
use crate::story::vnast::{Anchor, Picture, Side, Stance};
use crate::story::vnmodel::Rectangle;

/// With more than this many on stage, spreading them out would move each by little, and take quadratic time.
pub(super) const CROWD: usize = 24;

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

/// What may move an image.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Hold {
    /// It is spread out with the others.
    #[default]
    Free,
    /// It was sent to a side, and the others keep clear of it.
    Sent,
    /// It has a place in pixels, and the others take no notice.
    Anchored,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Place {
    rectangle: Rectangle,
    /// The edges of the opaque box, from the rectangle's left edge.
    left: i64,
    right: i64,
    /// The size of the picture that the rectangle was made for.
    drawn: (u32, u32),
    pub(super) hold: Hold,
}

/// The bounds on sizes and shares keep every number here far inside the range.
fn int(number: Decimal) -> i64 {
    i64::try_from(number.trunc()).unwrap_or_default()
}

impl Place {
    pub(super) fn standing(picture: &Picture, stance: &Stance, full_height: u32, screen: Screen) -> Self {
        let one = Decimal::ONE;
        let two = Decimal::TWO;
        let screen_height = Decimal::from(screen.height);
        let y = int(screen_height * (one - stance.top_height));
        let visible = screen_height - Decimal::from(y);
        let share = one - stance.base_height;
        let scaled = |length: u32| int(Decimal::from(length) * visible / (share * Decimal::from(full_height)));
        let left = scaled(picture.left);
        let right = scaled(picture.right);
        let centre = Decimal::from(screen.width) * (stance.x_position + one) / two
            + stance.x_offset * Decimal::from(right - left);
        let x = int(centre - Decimal::from(left + right) / two);
        let height = scaled(picture.height);
        let rectangle = Rectangle { x, y: y + scaled(full_height) - height, width: scaled(picture.width), height };
        Self { rectangle, left, right, drawn: (picture.width, picture.height), hold: Hold::Free }
    }

    pub(super) fn anchored(picture: &Picture, anchor: &Anchor) -> Self {
        let scaled = |length: u32| int(Decimal::from(length) * anchor.scale);
        let rectangle = Rectangle {
            x: int(anchor.x),
            y: int(anchor.y),
            width: scaled(picture.width),
            height: scaled(picture.height),
        };
        Self {
            rectangle,
            left: scaled(picture.left),
            right: scaled(picture.right),
            drawn: (picture.width, picture.height),
            hold: Hold::Anchored,
        }
    }

    /// Centred in the top 70% of the screen, at its own size unless that is larger than the screen.
    pub(super) fn figure(picture: &Picture, screen: Screen) -> Self {
        let share = |room: u32, length: u32| Decimal::from(room) / Decimal::from(length);
        let is_too_large = picture.width > screen.width || picture.height > screen.height;
        let fitting = share(screen.width, picture.width).min(share(screen.height * 7 / 10, picture.height));
        let scaled = |length: u32| int(Decimal::from(length) * if is_too_large { fitting } else { Decimal::ONE });
        let left = scaled(picture.left);
        let right = scaled(picture.right);
        let x = (i64::from(screen.width) - left - right) / 2;
        let y = (i64::from(screen.height) * 7 - scaled(picture.top + picture.bottom) * 10) / 20;
        let rectangle = Rectangle { x, y, width: scaled(picture.width), height: scaled(picture.height) };
        Self { rectangle, left, right, drawn: (picture.width, picture.height), hold: Hold::Free }
    }

    /// Where a picture is drawn here. One of another size keeps the scale, and stands on the same spot.
    pub(super) fn rectangle_for(&self, picture: &Picture) -> Rectangle {
        let own = self.rectangle;
        if self.drawn == (picture.width, picture.height) {
            return own;
        }
        let scaled = |length: u32| i64::from(length) * own.height / i64::from(self.drawn.1);
        let width = scaled(picture.width);
        let height = scaled(picture.height);
        if self.hold == Hold::Anchored {
            return Rectangle { width, height, ..own };
        }
        Rectangle { x: own.x + (own.width - width) / 2, y: own.y + own.height - height, width, height }
    }

    /// Sends it to a side, next to any of `others` that were sent there.
    pub(super) fn send(&mut self, side: Side, others: &[Place], screen: Screen) {
        let (percent, direction) = match side {
            Side::Left => (22, 1),
            Side::Centre => (50, 1),
            Side::Right => (78, -1),
        };
        let mut centre = i64::from(screen.width) * percent / 100;
        let step = (self.right - self.left) * 3 / 4;
        for _ in 0..others.len().min(CROWD) {
            if !others.iter().any(|other| other.hold == Hold::Sent && (other.centre() - centre).abs() < step / 2) {
                break;
            }
            centre += direction * step;
        }
        self.rectangle.x += centre - self.centre();
        self.hold = Hold::Sent;
    }

    /// Puts it among a crowd as its `number`th member. Steps of the golden ratio fill the screen evenly.
    pub(super) fn join_crowd(&mut self, number: usize, screen: Screen) {
        let share = (number as f64 * (5_f64.sqrt() - 1.0) / 2.0).fract();
        let room = i64::from(screen.width) - (self.right - self.left);
        self.rectangle.x = (share * room as f64) as i64 - self.left;
    }

    fn centre(&self) -> i64 {
        self.rectangle.x + (self.left + self.right) / 2
    }

    fn span(&self) -> (i64, i64) {
        (self.rectangle.x + self.left, self.rectangle.x + self.right)
    }
}

/// The start and the width of the widest stretch of the screen that none of these takes.
fn widest_gap(taken: &[Place], screen: Screen) -> (i64, i64) {
    let mut spans: Vec<(i64, i64)> = taken.iter().map(Place::span).collect();
    spans.sort_unstable();
    spans.push((screen.width.into(), screen.width.into()));
    let mut widest = (0, 0);
    let mut start = 0;
    for (left, right) in spans {
        let width = left.min(screen.width.into()) - start;
        if width > widest.1 {
            widest = (start, width);
        }
        start = start.max(right);
    }
    if widest.1 > 0 { widest } else { (0, screen.width.into()) }
}

/// Spreads the places evenly, clear of the `taken` ones, and gives their indices from left to right. The first `old`
/// were there before.
pub(super) fn spread(places: &mut [Place], old: usize, taken: &[Place], screen: Screen) -> Vec<usize> {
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

    let (start, room) = widest_gap(taken, screen);
    let margin = (room as f64 * (3.0 - 5_f64.sqrt()) / 8.0) as i64;
    let needed = places.iter().map(|place| place.right - place.left).sum::<i64>() + 2 * margin;
    let mut before = margin;
    for (number, &index) in (1..).zip(&row) {
        let place = &mut places[index];
        let width = place.right - place.left;
        place.rectangle.x = if needed <= room {
            before + number * ((room - needed) / (row.len() as i64 + 1)) - place.left
        } else {
            let [before, width, left, needed] = [before, width, place.left, needed].map(i128::from);
            (((2 * before + width) * i128::from(room) - (width + 2 * left) * needed) / (2 * needed)) as i64
        };
        place.rectangle.x += start;
        before += width;
    }
    row
}
