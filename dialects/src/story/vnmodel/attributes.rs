use irloom::prelude::*;

/// A place on the screen, in pixels from its top left corner.
#[derive(Attribute, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[attribute(name = "vnmodel.rectangle")]
#[syntax("$x, $y, $width, $height")]
#[non_exhaustive]
pub struct Rectangle {
    /// Its left edge.
    pub x: i64,
    /// Its top edge.
    pub y: i64,
    /// Its width.
    pub width: i64,
    /// Its height.
    pub height: i64,
}
