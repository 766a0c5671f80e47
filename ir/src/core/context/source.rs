use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::core::Context;

/// A file that locations point into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Source(pub(crate) u32);

pub(super) struct SourceData {
    name: Box<str>,
    content: Mutex<Content>,
}

#[derive(Default)]
struct Content {
    text: Option<Arc<String>>,
    read_again: Option<Box<dyn FnOnce() -> Option<String> + Send>>,
}

impl Context {
    /// The source with this name, as messages show it.
    pub fn source(&self, name: &str) -> Source {
        let make = || SourceData { name: name.into(), content: Mutex::default() };
        Source(self.0.sources.intern(name, |known| *known.name == *name, make))
    }
}

impl Source {
    /// The name that messages show.
    pub fn name(self, context: &Context) -> &str {
        &context.0.sources.get(self.0).name
    }

    /// Keeps the text, so that diagnostics can quote it.
    pub fn set_text(self, context: &Context, text: impl Into<String>) {
        self.content(context).text = Some(Arc::new(text.into()));
    }

    /// Lets diagnostics quote a file by reading it again, which saves holding it in memory.
    pub(crate) fn set_reader(self, context: &Context, read: impl FnOnce() -> Option<String> + Send + 'static) {
        *self.content(context) = Content { text: None, read_again: Some(Box::new(read)) };
    }

    pub(crate) fn text(self, context: &Context) -> Option<Arc<String>> {
        let mut content = self.content(context);
        if let Some(read) = content.read_again.take() {
            content.text = Some(Arc::new(read()?));
        }
        content.text.clone()
    }

    fn content(self, context: &Context) -> MutexGuard<'_, Content> {
        context.0.sources.get(self.0).content.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
