//! NumPy arrays of curves or matrices.

use crate::{FileFault, Input, limits};
use gltm_frame::{Array, FrameError};
use npyz::{DType, NpyFile, Order, TypeChar};

/// Reads an `.npy` file of shape (n, F, T), or (n, T) for curves, in C or Fortran order.
pub(crate) fn read(input: &Input) -> Result<Array, FrameError> {
    let fault =
        |cause: std::io::Error| input.error(FileFault::Damaged("a NumPy array", cause.to_string()));
    let file =
        NpyFile::new(std::io::BufReader::with_capacity(1 << 16, input.raw()?)).map_err(fault)?;
    let shape = match *file.shape() {
        [n, t] => [n, 1, t].map(|size| size as usize),
        [n, f, t] => [n, f, t].map(|size| size as usize),
        _ => {
            return Err(input.error(FileFault::ArrayShape(file.shape().to_vec())));
        }
    };
    if shape
        .iter()
        .try_fold(1usize, |total, &size| total.checked_mul(size))
        .is_none_or(|total| total > limits::VALUES)
    {
        return Err(input.error(FileFault::TooMany(limits::VALUES, "values")));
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
            return Err(input.error(FileFault::ArrayType(dtype.descr())));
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
