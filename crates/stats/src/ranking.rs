//! The K largest of a long stream.

/// Keeps the items with the largest keys in O(K) memory.
///
/// Ties go to the smaller item, so the order of arrival does not matter.
#[derive(Clone, Debug)]
pub struct Largest<T> {
    capacity: usize,
    items: Vec<(f64, T)>,
    threshold: f64,
}

impl<T: Ord> Largest<T> {
    /// Room for `capacity` items.
    pub fn new(capacity: usize) -> Self {
        let threshold = if capacity == 0 { f64::INFINITY } else { f64::NEG_INFINITY };
        Self { capacity, items: Vec::new(), threshold }
    }

    /// A key below this cannot be among the largest.
    #[inline]
    pub fn threshold(&self) -> f64 {
        self.threshold
    }

    /// Considers one item. A key of NaN is ignored.
    #[inline]
    pub fn offer(&mut self, key: f64, item: T) {
        if key >= self.threshold {
            self.items.push((key, item));
            if self.items.len() / 2 >= self.capacity {
                self.trim();
            }
        }
    }

    /// The largest of both.
    pub fn merge(mut self, other: Self) -> Self {
        other.items.into_iter().for_each(|(key, item)| self.offer(key, item));
        self
    }

    /// The keys and items, largest first.
    pub fn into_sorted(mut self) -> Vec<(f64, T)> {
        self.trim();
        self.items
    }

    fn trim(&mut self) {
        self.items.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then_with(|| a.1.cmp(&b.1)));
        self.items.truncate(self.capacity);
        if let Some(last) = self.items.last().filter(|_| self.items.len() == self.capacity) {
            self.threshold = last.0;
        }
    }
}
