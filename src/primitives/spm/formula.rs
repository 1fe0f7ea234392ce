//! Arithmetic on the values of a sample.

use super::{Column, Error};

/// What makes one number of two.
#[derive(Clone, Copy, Debug)]
pub enum Operator {
    /// Their sum.
    Add,
    /// The first less the second.
    Subtract,
    /// Their product.
    Multiply,
    /// The first over the second.
    Divide,
    /// The lesser.
    Least,
    /// The greater.
    Greatest,
}

/// A step of a formula, which is in postfix order.
#[derive(Clone, Copy, Debug)]
pub enum Step {
    /// A value of the sample.
    Read(Column),
    /// A constant.
    Number(f64),
    /// What becomes of the last two results.
    Apply(Operator),
}

/// Steps that leave exactly one result.
#[derive(Clone, Debug)]
pub struct Formula(Vec<Step>);

impl Formula {
    /// Checks that each operator has its operands, and that none is left over.
    pub fn new(steps: Vec<Step>) -> Result<Self, Error> {
        let depth = steps.iter().try_fold(0_usize, |depth, step| match step {
            Step::Apply(_) => (depth > 1).then(|| depth - 1),
            _ => Some(depth + 1),
        });
        if depth == Some(1) { Ok(Self(steps)) } else { Err(Error::Formula) }
    }

    /// What it reads, in order.
    pub(super) fn inputs(&self) -> impl Iterator<Item = Column> {
        self.0.iter().filter_map(|step| match step {
            Step::Read(column) => Some(*column),
            _ => None,
        })
    }

    /// The result, given a value for each of its inputs. A division by zero makes it NaN.
    pub(super) fn apply(&self, inputs: &[u64], stack: &mut Vec<f64>) -> f64 {
        let mut inputs = inputs.iter();
        let mut top = 0.0;
        stack.clear();
        for step in &self.0 {
            if !matches!(step, Step::Apply(_)) {
                stack.push(top);
            }
            top = match *step {
                Step::Read(_) => inputs.next().map_or(f64::NAN, |&input| input as f64),
                Step::Number(number) => number,
                Step::Apply(operator) => {
                    let left = stack.pop().unwrap_or(f64::NAN);
                    match operator {
                        Operator::Add => left + top,
                        Operator::Subtract => left - top,
                        Operator::Multiply => left * top,
                        Operator::Divide => left / top,
                        Operator::Least => left.min(top),
                        Operator::Greatest => left.max(top),
                    }
                }
            };
            if !top.is_finite() {
                return f64::NAN;
            }
        }
        top
    }
}
