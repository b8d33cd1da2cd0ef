//! The statistics under random signs.

use super::TestSettings;
use super::features::Features;
use gltm_linalg::{Dense, simd};
use gltm_stats::{Cancelled, Stream};
use rayon::prelude::*;
use std::ops::Range;

/// Flips that share one random stream and one matrix product.
pub(super) const BLOCK: usize = 256;
/// Local scores in one product, so that the result stays in cache.
const TILE: usize = 384;

/// Each statistic, first as observed and then in each flip.
pub(super) struct Statistics {
    /// The squared length of the whole score.
    pub sum: Vec<f32>,
    /// The largest standardised score of a pair.
    pub pair: Vec<f32>,
    /// The largest standardised score of a probe.
    pub probe: Vec<f32>,
    /// For each variable, the sum of its pairs' squared scores.
    variables: Vec<Vec<f32>>,
}

impl Statistics {
    fn zeros(m: usize, count: usize) -> Self {
        let zeros = vec![0.0; count];
        Self {
            sum: zeros.clone(),
            pair: zeros.clone(),
            probe: zeros.clone(),
            variables: vec![zeros; m],
        }
    }

    pub fn observed(features: &Features) -> Self {
        let mut observed = Self::zeros(features.m, 1);
        observed.sum[0] = features.observed_sum;
        (0..features.observed.len())
            .for_each(|k| observed.take_in(features, k, 1.0, &features.observed[k..=k]));
        observed
    }

    pub fn len(&self) -> usize {
        self.sum.len()
    }

    /// Takes in the values of local score `k`, one for each flip.
    #[inline(always)]
    fn take_in(&mut self, features: &Features, k: usize, scale: f32, values: &[f32]) {
        let pair = features.pairs.get(k);
        let largest = if pair.is_some() { &mut self.pair } else { &mut self.probe };
        for (largest, value) in largest.iter_mut().zip(values) {
            let z = (value * scale).abs();
            *largest = if z > *largest { z } else { *largest };
        }
        for variable in pair.into_iter().flat_map(|&(i, j)| [i, j]) {
            for (sum, value) in self.variables[variable].iter_mut().zip(values) {
                *sum += (value * scale) * (value * scale);
            }
        }
    }

    /// Adds these blocks of flips.
    pub fn flip(
        &mut self,
        features: &Features,
        blocks: Range<usize>,
        settings: &TestSettings,
    ) -> Result<(), Cancelled> {
        let seed = settings.seed.child("flips", 0);
        let task = settings.control.task("sign flips", blocks.len());
        let run = |block: usize| {
            task.advance(1).map(|()| Self::block(features, block, &mut seed.stream(block)))
        };
        for block in blocks.into_par_iter().map(run).collect::<Result<Vec<Self>, _>>()? {
            self.sum.extend(block.sum);
            self.pair.extend(block.pair);
            self.probe.extend(block.probe);
            self.variables.iter_mut().zip(block.variables).for_each(|(all, more)| all.extend(more));
        }
        Ok(())
    }

    fn block(features: &Features, index: usize, stream: &mut Stream) -> Self {
        let set = &features.sets[index % features.sets.len()];
        let mut signs = Dense::<f32>::zeros(BLOCK, set.weights.len());
        simd::widen(
            #[inline(always)]
            || {
                for (column, weight) in signs.values_mut().chunks_exact_mut(BLOCK).zip(&set.weights)
                {
                    for run in column.as_chunks_mut::<32>().0 {
                        let bits = stream.bits();
                        *run = std::array::from_fn(|k| {
                            f32::from_bits(weight.to_bits() | (bits >> k) << 31)
                        });
                    }
                }
            },
        );
        let mut out =
            Self { sum: set.whole.squared_lengths(&signs), ..Self::zeros(features.m, BLOCK) };
        for start in (0..features.scales.len()).step_by(TILE) {
            let tile = start..features.scales.len().min(start + TILE);
            let sums = signs.times_t_rows(&set.local, tile.clone());
            simd::widen(
                #[inline(always)]
                || {
                    for (k, values) in tile.zip(sums.columns()) {
                        out.take_in(features, k, features.scales[k], values);
                    }
                },
            );
        }
        out
    }

    /// Each variable's observed excess over the flips, and the largest excess in each flip. Cube roots
    /// make sums of squares about normal, so that variables are comparable.
    pub fn standardised_variables(&self) -> (Vec<Option<f32>>, Vec<f32>) {
        let mut largest = vec![0.0f32; self.len()];
        let standardise = |sums: &Vec<f32>| {
            let roots: Vec<f32> = sums.iter().map(|sum| sum.cbrt()).collect();
            let flips = (roots.len() - 1) as f32;
            let mean = roots[1..].iter().sum::<f32>() / flips;
            let spread =
                (roots[1..].iter().map(|root| (root - mean).powi(2)).sum::<f32>() / flips).sqrt();
            (spread > 0.0).then(|| {
                largest
                    .iter_mut()
                    .zip(&roots)
                    .for_each(|(top, root)| *top = top.max((root - mean) / spread));
                ((roots[0] - mean) / spread).max(0.0)
            })
        };
        (self.variables.iter().map(standardise).collect(), largest)
    }
}
