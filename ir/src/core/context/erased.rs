//! Lists whose items are of a type that only a higher floor knows.

use std::any::Any;
use std::sync::Arc;

/// A `Vec<T>`, for one `T` throughout.
#[derive(Clone, Debug, Default)]
pub(crate) struct ErasedList(Option<Arc<dyn Any + Send + Sync>>);

impl ErasedList {
    pub(crate) fn items<T: 'static>(&self) -> &[T] {
        self.0.as_ref().and_then(|list| list.downcast_ref::<Vec<T>>()).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn edit<T: Clone + Send + Sync + 'static>(&mut self, change: impl FnOnce(&mut Vec<T>)) {
        let shared = self.0.take().and_then(|list| list.downcast::<Vec<T>>().ok());
        let mut items = shared.map(Arc::unwrap_or_clone).unwrap_or_default();
        change(&mut items);
        self.0 = Some(Arc::new(items));
    }
}
