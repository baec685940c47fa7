//! The builtins that take whole vectors and matrices of floats.

use smallvec::{SmallVec, smallvec};
use wgsl_lang::BuiltinFunction;

use super::Fault;
use super::floats::{Float, Step};

pub(super) type Vector = SmallVec<[f64; 4]>;

impl Float {
    pub(super) fn sum_of_products(self, terms: impl Iterator<Item = (f64, f64)>) -> Step {
        // Adding this zero changes nothing, not even the sign of another.
        let mut sum = -0.0;
        for (a, b) in terms {
            sum = self.add(sum, self.multiply(a, b)?)?;
        }
        Ok(sum)
    }

    fn dot(self, a: &[f64], b: &[f64]) -> Step {
        self.sum_of_products(a.iter().copied().zip(b.iter().copied()))
    }

    fn length(self, vector: &[f64]) -> Step {
        match vector {
            [scalar] => Ok(scalar.abs()),
            _ => Ok(self.near(libm::sqrt(self.dot(vector, vector)?))),
        }
    }

    /// `s * a - t * b`.
    fn difference(self, s: f64, a: &[f64], t: f64, b: &[f64]) -> Result<Vector, Fault> {
        (a.iter().zip(b))
            .map(|(&a, &b)| self.subtract(self.multiply(s, a)?, self.multiply(t, b)?))
            .collect()
    }

    /// Expands along the first row. The columns all end at the matrix's last row.
    pub(super) fn determinant(self, columns: &[&[f64]]) -> Step {
        if let [[only]] = columns {
            return Ok(*only);
        }
        let mut sum = -0.0;
        for (index, column) in columns.iter().enumerate() {
            let others = (columns.iter().enumerate()).filter(|&(other, _)| other != index);
            let minor: SmallVec<[_; 4]> = others.map(|(_, column)| &column[1..]).collect();
            let term = self.multiply(column[0], self.determinant(&minor)?)?;
            sum = match index % 2 {
                0 => self.add(sum, term)?,
                _ => self.subtract(sum, term)?,
            };
        }
        Ok(sum)
    }

    /// A scalar is a vector of one number here, as an argument and as the result.
    pub(super) fn geometry(
        self,
        function: BuiltinFunction,
        arguments: &[Vector],
    ) -> Result<Vector, Fault> {
        use BuiltinFunction::*;
        match (function, arguments) {
            (Cross, [a, b]) => [(1, 2), (2, 0), (0, 1)]
                .into_iter()
                .map(|(i, j)| self.subtract(self.multiply(a[i], b[j])?, self.multiply(a[j], b[i])?))
                .collect(),
            (Distance, [a, b]) => Ok(smallvec![self.length(&self.difference(1.0, a, 1.0, b)?)?]),
            (FaceForward, [normal, incident, reference]) => {
                let keeps = self.dot(incident, reference)? < 0.0;
                Ok(normal
                    .iter()
                    .map(|&it| if keeps { it } else { -it })
                    .collect())
            }
            (Length, [vector]) => Ok(smallvec![self.length(vector)?]),
            (Normalize, [vector]) => match self.length(vector)? {
                0.0 => Err(Fault::new(format_args!(
                    "cannot normalize a vector whose length is zero in `{}`",
                    self.0
                ))),
                length => vector.iter().map(|&it| self.divide(it, length)).collect(),
            },
            (Reflect, [incident, normal]) => {
                let twice = self.multiply(2.0, self.dot(normal, incident)?)?;
                self.difference(1.0, incident, twice, normal)
            }
            (Refract, [incident, normal, ratio]) => self.refract(incident, normal, ratio[0]),
            _ => Err(Fault::operands()),
        }
    }

    fn refract(self, incident: &[f64], normal: &[f64], ratio: f64) -> Result<Vector, Fault> {
        let cosine = self.dot(normal, incident)?;
        let sine_squared = self.subtract(1.0, self.multiply(cosine, cosine)?)?;
        let bent = self.multiply(self.multiply(ratio, ratio)?, sine_squared)?;
        let rest = self.subtract(1.0, bent)?;
        if rest < 0.0 {
            return Ok(smallvec![0.0; incident.len()]);
        }
        let scale = self.add(self.multiply(ratio, cosine)?, self.near(libm::sqrt(rest)))?;
        self.difference(ratio, incident, scale, normal)
    }
}
