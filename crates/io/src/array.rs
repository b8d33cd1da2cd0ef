//! NumPy arrays of curves or matrices.

use crate::{Input, ReadError, limits};
use npyz::{DType, NpyFile, Order, TypeChar};

/// Observations that are each an F × T matrix.
#[derive(Clone, Debug, PartialEq)]
pub struct Array {
    /// The observations, F and T.
    pub shape: [usize; 3],
    /// The values, with the last axis running fastest.
    pub values: Vec<f64>,
}

/// Reads an `.npy` file of shape (n, F, T), or (n, T) for curves, in C or Fortran order.
pub fn read_array(input: &Input) -> Result<Array, ReadError> {
    let fault = |cause| input.error(format!("cannot be read as a NumPy array: {cause}"));
    let file =
        NpyFile::new(std::io::BufReader::with_capacity(1 << 16, input.raw()?)).map_err(fault)?;
    let shape = match *file.shape() {
        [n, t] => [n, 1, t].map(|size| size as usize),
        [n, f, t] => [n, f, t].map(|size| size as usize),
        _ => {
            return Err(
                input.error(format!("its shape is {:?}, not (observations, F, T)", file.shape()))
            );
        }
    };
    if shape
        .iter()
        .try_fold(1usize, |total, &size| total.checked_mul(size))
        .is_none_or(|total| total > limits::VALUES)
    {
        return Err(input.error(format!("it passes the limit of {} values", limits::VALUES)));
    }
    let (order, dtype) = (file.order(), file.dtype());
    macro_rules! widened {
        ($stored:ty) => {
            file.into_vec::<$stored>().map(|values| values.into_iter().map(|x| x as f64).collect())
        };
    }
    let kind = if let DType::Plain(kind) = &dtype {
        Some((kind.type_char(), kind.size_field()))
    } else {
        None
    };
    let stored: Vec<f64> = match kind {
        Some((TypeChar::Float, 8)) => file.into_vec(),
        Some((TypeChar::Float, 4)) => widened!(f32),
        Some((TypeChar::Int, 8)) => widened!(i64),
        Some((TypeChar::Int, 4)) => widened!(i32),
        Some((TypeChar::Int, 2)) => widened!(i16),
        Some((TypeChar::Uint, 2)) => widened!(u16),
        Some((TypeChar::Uint, 1)) => widened!(u8),
        _ => {
            return Err(input
                .error(format!("its type is {}; save it as float32 or float64", dtype.descr())));
        }
    }
    .map_err(fault)?;
    let [n, f, t] = shape;
    let values = match order {
        Order::C => stored,
        Order::Fortran => {
            (0..stored.len()).map(|k| stored[k / (f * t) + n * (k / t % f + f * (k % t))]).collect()
        }
    };
    Ok(Array { shape, values })
}
