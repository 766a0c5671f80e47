use irloom::prelude::*;

/// The most pixels on a side of a picture or of the screen. Graphics cards stop there too.
pub(crate) const LONGEST_SIDE: u32 = 16384;

/// The seconds over which music usually comes and goes.
pub(crate) const MUSIC_FADE: Decimal = Decimal::from_parts(5, 0, 0, false, 1);

/// Where an image comes from, and its measurements in pixels. It has exactly one source.
#[derive(Attribute, Clone, Debug, Default, PartialEq, Eq, Hash)]
#[attribute(name = "vnast.picture", verify = Picture::check)]
#[syntax(
    "[file $file] [placeholder $placeholder] [fill $fill] [external $external] size($width, $height) opaque($left, $top, $right, $bottom)"
)]
#[non_exhaustive]
pub struct Picture {
    /// An image file.
    pub file: Option<Asset>,
    /// The text on an image that is drawn at export.
    pub placeholder: Option<String>,
    /// One colour all over.
    pub fill: Option<String>,
    /// The name of an image that the engine's project defines.
    pub external: Option<String>,
    /// Its width.
    pub width: u32,
    /// Its height.
    pub height: u32,
    /// The first column that is not fully transparent.
    pub left: u32,
    /// The first such row.
    pub top: u32,
    /// The column after the last such one.
    pub right: u32,
    /// The row after the last such one.
    pub bottom: u32,
}

/// What an image is for.
#[derive(Attribute, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[attribute(name = "vnast.role")]
#[non_exhaustive]
pub enum ImageRole {
    /// A character on stage.
    Sprite,
    /// A character beside the dialogue.
    Portrait,
    /// A scene.
    Background,
    /// A named image for engine code.
    Declared,
    /// A picture in the text, with a caption.
    Captioned,
    /// A picture in the text, without one.
    Uncaptioned,
}

/// Who says a line that names nobody.
#[derive(Attribute, Clone, Copy, Debug, PartialEq, Eq)]
#[attribute(name = "vnast.mode")]
#[non_exhaustive]
pub enum SayMode {
    /// The last speaker if it is quoted, else the narrator.
    Default,
    /// One speaker, who says every line.
    LongSpeech,
    /// The next speaker in turn if it is quoted, else the narrator.
    Interleave,
}

/// A character or scene by name, with the states asked of it.
#[derive(Attribute, Clone, Debug, PartialEq, Eq)]
#[attribute(name = "vnast.subject")]
#[syntax("$name [in $states]")]
#[non_exhaustive]
pub struct Subject {
    /// The name, which may be an alias.
    pub name: String,
    /// The states, in the order written.
    pub states: Vec<String>,
}

/// How the screen changes.
#[derive(Attribute, Clone, Debug, PartialEq, Eq)]
#[attribute(name = "vnast.transition", verify = Transition::check)]
#[syntax("$effect [in $backend]")]
#[non_exhaustive]
pub struct Transition {
    /// `fade`, `dissolve`, `flash`, `wipeleft`, `wiperight`, `shake` or `move`, perhaps with its seconds as in
    /// `fade(2)`, or an expression of the backend's.
    pub effect: String,
    /// The engine that the effect is written for.
    pub backend: Option<String>,
}

/// Where on the stage a character is sent.
#[derive(Attribute, Clone, Copy, Debug, PartialEq, Eq)]
#[attribute(name = "vnast.side")]
#[non_exhaustive]
pub enum Side {
    /// The left.
    Left,
    /// The middle.
    Centre,
    /// The right.
    Right,
}

/// A sprite's place, as shares of the screen and of the sprite.
#[derive(Attribute, Clone, Debug, PartialEq, Eq)]
#[attribute(name = "vnast.stance", verify = Stance::check)]
#[syntax("base $base_height, top $top_height, offset $x_offset, position $x_position")]
#[non_exhaustive]
pub struct Stance {
    /// The share of the sprite that is cut off below the screen.
    pub base_height: Decimal,
    /// How high up the screen it reaches.
    pub top_height: Decimal,
    /// A shift to the right, in its own widths.
    pub x_offset: Decimal,
    /// From -1 at the left edge to 1 at the right.
    pub x_position: Decimal,
}

/// A sprite's fixed place, in pixels.
#[derive(Attribute, Clone, Debug, PartialEq, Eq)]
#[attribute(name = "vnast.anchor", verify = Anchor::check)]
#[syntax("$x, $y, scale $scale")]
#[non_exhaustive]
pub struct Anchor {
    /// Its left edge.
    pub x: Decimal,
    /// Its top edge.
    pub y: Decimal,
    /// What its size is multiplied by.
    pub scale: Decimal,
}

impl Picture {
    /// The measurements of an image that is opaque all over, without a source yet.
    pub(crate) fn opaque(width: u32, height: u32) -> Self {
        Self { width, height, right: width, bottom: height, ..Self::default() }
    }

    pub(crate) fn check(&self, _: &Context) -> Result<(), Diagnostic> {
        let sources = [self.file.is_some(), self.placeholder.is_some(), self.fill.is_some(), self.external.is_some()];
        ensure!(sources.into_iter().filter(|&given| given).count() == 1, "a picture has exactly one source");
        ensure!(self.width.max(self.height) <= LONGEST_SIDE, "a picture has at most {LONGEST_SIDE} pixels on a side");
        let is_inside =
            self.left < self.right && self.right <= self.width && self.top < self.bottom && self.bottom <= self.height;
        ensure!(is_inside, "the opaque box must lie inside the picture, and not be empty");
        check_colors([self.fill.clone()])
    }
}

pub(crate) fn check_colors(colors: impl IntoIterator<Item = Option<String>>) -> Result<(), Diagnostic> {
    colors.into_iter().flatten().try_for_each(|color| color.parse::<irloom::Color>().map(drop))
}

impl Subject {
    /// The character or scene with this name, in no particular state.
    pub fn new(name: &str) -> Self {
        Self { name: name.to_owned(), states: Vec::new() }
    }
}

impl Transition {
    /// The effects that every engine has, each with its usual time in tenths of a second.
    const EFFECTS: [(&str, i64); 7] =
        [("fade", 10), ("dissolve", 5), ("flash", 6), ("wipeleft", 10), ("wiperight", 10), ("shake", 4), ("move", 5)];

    /// An effect such as `fade` or `dissolve`. One that only some engine knows needs a `backend` as well.
    pub fn new(effect: &str) -> Self {
        Self { effect: effect.to_owned(), backend: None }
    }

    /// The effect without its time.
    pub fn name(&self) -> &str {
        self.effect.split_once('(').map_or(&self.effect, |(name, _)| name)
    }

    /// How long it takes, unless it is an engine's own.
    pub fn duration(&self) -> Option<Decimal> {
        let usual = Self::EFFECTS.iter().find(|(effect, _)| *effect == self.name() && self.backend.is_none())?;
        match self.effect.split_once('(') {
            Some((_, seconds)) => seconds.strip_suffix(')')?.parse().ok(),
            None => Some(Decimal::new(usual.1, 1)),
        }
    }

    fn check(&self, _: &Context) -> Result<(), Diagnostic> {
        let is_known = self.backend.is_some() || self.duration().is_some();
        ensure!(
            is_known,
            "without a backend the effect is one of {}",
            Self::EFFECTS.map(|(effect, _)| effect).join(", ")
        );
        ensure!(!self.effect.trim().is_empty() && !self.effect.contains(char::is_control), "an effect is one line");
        self.duration().map_or(Ok(()), check_seconds)
    }
}

pub(crate) fn check_seconds(seconds: Decimal) -> Result<(), Diagnostic> {
    ensure!(seconds >= Decimal::ZERO && within(seconds, 600), "0 ≤ seconds ≤ 600");
    Ok(())
}

fn within(number: Decimal, bound: u32) -> bool {
    number.abs() <= Decimal::from(bound)
}

impl Default for Stance {
    fn default() -> Self {
        let zero = Decimal::ZERO;
        Self { base_height: zero, top_height: Decimal::new(8, 1), x_offset: zero, x_position: zero }
    }
}

impl Stance {
    pub(crate) fn check(&self, _: &Context) -> Result<(), Diagnostic> {
        let are_small =
            [self.base_height, self.top_height, self.x_offset, self.x_position].map(|share| within(share, 100));
        let is_visible = self.base_height <= Decimal::new(99, 2) && self.top_height > Decimal::ZERO;
        ensure!(is_visible && are_small == [true; 4], "BaseHeight ≤ 0.99, TopHeight > 0, -100 … 100");
        Ok(())
    }
}

impl Anchor {
    /// The place of a sprite's top left corner, at the sprite's own size.
    pub fn new(x: Decimal, y: Decimal) -> Self {
        Self { x, y, scale: Decimal::ONE }
    }

    pub(crate) fn check(&self, _: &Context) -> Result<(), Diagnostic> {
        let is_near = within(self.x, 1_000_000) && within(self.y, 1_000_000);
        ensure!(
            is_near && self.scale > Decimal::ZERO && within(self.scale, 100),
            "0 < Scale ≤ 100, -1000000 ≤ x, y ≤ 1000000"
        );
        Ok(())
    }
}
