use std::fmt;

/// The way from one definition to another. It is followed only when needed, since definitions may name each other.
pub struct Link<T: 'static>(&'static (dyn Fn() -> &'static T + Sync));

impl<T> Link<T> {
    /// A link that calls `target` when it is followed.
    pub const fn new(target: &'static (dyn Fn() -> &'static T + Sync)) -> Self {
        Self(target)
    }

    /// The definition.
    #[inline]
    pub fn get(self) -> &'static T {
        self.0()
    }
}

impl<T> Clone for Link<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Link<T> {}

impl<T: fmt::Debug> fmt::Debug for Link<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.get().fmt(f)
    }
}
