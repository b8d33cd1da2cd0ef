//! Operations on slices, written so that the compiler can vectorise them.

/// The inner product. Its eight partial sums are fixed, so every CPU gives the same bits.
#[inline(always)]
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    assert!(a.len() == b.len(), "lengths differ");
    let ((a_chunks, a_rest), (b_chunks, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (x, y) in a_chunks.iter().zip(b_chunks) {
        for lane in 0..8 {
            sums[lane] += x[lane] * y[lane];
        }
    }
    let rest: f64 = a_rest.iter().zip(b_rest).map(|(x, y)| x * y).sum();
    let halves: [f64; 4] = std::array::from_fn(|lane| sums[lane] + sums[lane + 4]);
    (halves[0] + halves[2]) + (halves[1] + halves[3]) + rest
}

/// Adds `weight × source` to `target`.
#[inline(always)]
pub fn add_scaled(target: &mut [f64], weight: f64, source: &[f64]) {
    assert!(target.len() == source.len(), "lengths differ");
    for (t, s) in target.iter_mut().zip(source) {
        *t += weight * s;
    }
}

/// The arithmetic mean.
pub fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}
