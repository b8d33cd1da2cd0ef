//! Seeded streams of variates, made in bulk so that they vectorise.

use gltm_linalg::{Matrix, simd};
use rand::seq::SliceRandom;
use rand::{Rng, RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// Variates made at a time. It is part of what a seed means, so it does not follow the CPU.
const BATCH: usize = 256;

/// The root of a family of independent random streams.
///
/// Give each fixed block of work its own [`stream`](Seed::stream), and the thread count cannot
/// change a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Seed(pub u64);

impl Seed {
    /// An unrelated seed, for the part of the work that `purpose` and `index` name.
    pub fn child(self, purpose: &str, index: usize) -> Seed {
        let absorb =
            |state: u64, word: u64| (state ^ word).wrapping_mul(0x100_0000_01b3).rotate_left(29);
        let state = purpose.bytes().fold(!self.0, |state, byte| absorb(state, byte.into()));
        Seed(Seed(state).stream(index).rng.next_u64())
    }

    /// The stream with this number.
    pub fn stream(self, index: usize) -> Stream {
        let mut rng = ChaCha8Rng::seed_from_u64(self.0);
        rng.set_stream(index as u64);
        Stream { rng, spare: [0.0; BATCH], used: BATCH }
    }
}

/// One ChaCha8 stream. Its variates are the same on every CPU.
///
/// Normal variates have single precision, and reach beyond nine standard deviations.
pub struct Stream {
    rng: ChaCha8Rng,
    spare: [f32; BATCH],
    used: usize,
}

impl Stream {
    /// Uniform on [low, high).
    pub fn uniform(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.rng.random::<f64>()
    }

    /// Uniform on 0, …, `count` − 1; 0 if there is nothing to choose from.
    pub fn below(&mut self, count: usize) -> usize {
        self.rng.random_range(0..count.max(1))
    }

    /// 32 fair bits.
    pub fn bits(&mut self) -> u32 {
        self.rng.next_u32()
    }

    /// Puts items in a uniformly random order.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        items.shuffle(&mut self.rng);
    }

    /// One standard normal variate.
    pub fn normal(&mut self) -> f64 {
        let mut value = [0.0];
        self.fill_normal(&mut value);
        value[0]
    }

    /// A matrix of standard normal variates.
    pub fn normal_matrix(&mut self, rows: usize, cols: usize) -> Matrix {
        let mut out = Matrix::zeros(rows, cols);
        self.fill_normal(out.values_mut());
        out
    }

    /// Fills a slice with standard normal variates.
    pub fn fill_normal(&mut self, mut out: &mut [f64]) {
        simd::widen(
            #[inline(always)]
            move || {
                while !out.is_empty() {
                    if self.used == BATCH {
                        self.refill();
                    }
                    let (now, later) = out.split_at_mut(out.len().min(BATCH - self.used));
                    for (value, &spare) in now.iter_mut().zip(&self.spare[self.used..]) {
                        *value = spare.into();
                    }
                    self.used += now.len();
                    out = later;
                }
            },
        );
    }

    /// Box and Muller's transform. The angle covers a quarter turn, where short series are exact
    /// enough; one bit swaps the pair and another negates it, which covers the circle in 65,536
    /// directions. Random bits are the main cost, so the radius too gets sixteen, and more only in
    /// the one case in a thousand that lies in the tail.
    #[inline(always)]
    fn refill(&mut self) {
        const HALF: usize = BATCH / 2;
        const COARSE: u16 = 64;
        let mut bits = [0u16; BATCH];
        self.rng.fill(&mut bits);
        let (lengths, turns) = bits.split_at(HALF);
        let mut uniforms: [f32; HALF] = std::array::from_fn(|k| f32::from(lengths[k]) + 0.5);
        if lengths.iter().fold(u16::MAX, |least, &length| least.min(length)) < COARSE {
            for k in (0..HALF).filter(|&k| lengths[k] < COARSE) {
                uniforms[k] = f32::from(lengths[k]) + (1.0 - self.uniform(0.0, 1.0)) as f32;
            }
        }
        for k in 0..HALF {
            let (uniform, turn) = (uniforms[k] * (1.0 / 65_536.0), i32::from(turns[k] as i16));
            let radius = (-2.0 * simd::ln(uniform)).abs().sqrt();
            let radius = f32::from_bits(radius.to_bits() | ((turn as u32) << 31));
            let angle = ((turn >> 2) as f32 + 0.5) * (std::f32::consts::FRAC_PI_4 / 8192.0);
            let (sin, cos) = simd::sin_cos(angle);
            let (first, second) = if turn & 2 == 0 { (sin, cos) } else { (cos, sin) };
            self.spare[k] = radius * first;
            self.spare[HALF + k] = radius * second;
        }
        self.used = 0;
    }

    /// One χ² variate.
    pub fn chi_square(&mut self, dof: f64) -> f64 {
        let mut value = [0.0];
        self.fill_chi_square(dof, &mut value);
        value[0]
    }

    /// Fills a slice with χ² variates on `dof` > 0 degrees of freedom, or else with NaN.
    ///
    /// This is Marsaglia and Tsang's gamma sampler: with d = dof/2 − 1/3 and w = z/√(9d), accept
    /// 2d(1 + w)³ when ln u < 3d [ln(1 + w) − w + w²/2 − w³/3]. The bracket is at least
    /// −w⁴/(4 min(1, 1 + w)) and ln u ≤ u − 1, which accepts all but about 1/(36d) of the
    /// candidates without a logarithm. Only the first byte of u is drawn unless it is needed.
    pub fn fill_chi_square(&mut self, dof: f64, out: &mut [f64]) {
        if !(dof > 0.0 && dof.is_finite()) {
            return out.fill(f64::NAN);
        }
        if dof < 2.0 {
            self.fill_chi_square(dof + 2.0, out);
            out.iter_mut().for_each(|x| *x *= (1.0 - self.uniform(0.0, 1.0)).powf(2.0 / dof));
            return;
        }
        let d = dof / 2.0 - 1.0 / 3.0;
        let spread = 1.0 / (9.0 * d).sqrt();
        let certain = move |w: f64, u: f64| {
            let floor = if w < 0.0 { 1.0 + w } else { 1.0 };
            (1.0 - u) * floor > 0.75 * d * (w * w) * (w * w)
        };
        let value = move |w: f64| 2.0 * d * (1.0 + w) * (1.0 + w) * (1.0 + w);
        for chunk in out.chunks_mut(BATCH) {
            let (mut normals, mut bytes) = ([0.0; BATCH], [0u8; BATCH]);
            let (normals, bytes) = (&mut normals[..chunk.len()], &mut bytes[..chunk.len()]);
            self.fill_normal(normals);
            self.rng.fill(bytes);
            let doubtful = simd::widen(
                #[inline(always)]
                || {
                    let mut doubtful = 0u64;
                    for ((x, z), &byte) in chunk.iter_mut().zip(&*normals).zip(&*bytes) {
                        let accepted = certain(spread * z, (f64::from(byte) + 1.0) / 256.0);
                        *x = if accepted { value(spread * z) } else { -1.0 };
                        doubtful += u64::from(!accepted);
                    }
                    doubtful
                },
            );
            let open = chunk.iter_mut().enumerate().filter(|(_, x)| **x < 0.0);
            for (k, x) in open.take(doubtful as usize) {
                let (mut w, mut u) =
                    (spread * normals[k], (f64::from(bytes[k]) + self.uniform(0.0, 1.0)) / 256.0);
                while w <= -1.0 || u.ln() >= 3.0 * d * (w.ln_1p() - w * (1. - w * (0.5 - w / 3.))) {
                    (w, u) = (spread * self.normal(), self.uniform(0.0, 1.0));
                }
                *x = value(w);
            }
        }
    }
}
