//! The arithmetic of formulas. It comes from `libm`, which gives the same bits on every platform.

/// Declares each operation once: the names that call it, its nominal cycles, and its value.
macro_rules! operations {
    ($($operation:ident [$($name:literal),*] $cycles:literal |$a:ident $(, $b:ident)?| $value:expr;)*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        pub(super) enum Operation {
            $($operation),*
        }

        impl Operation {
            pub const NAMED: &[(&str, Self)] = &[$($(($name, Self::$operation),)*)*];

            pub fn arity(self) -> usize {
                match self {
                    $(Self::$operation => [stringify!($a) $(, stringify!($b))?].len()),*
                }
            }

            pub fn cycles(self) -> u64 {
                match self {
                    $(Self::$operation => $cycles),*
                }
            }

            /// An operation of one operand ignores `second`.
            #[inline(always)]
            pub fn apply(self, first: f64, second: f64) -> f64 {
                match self {
                    $(Self::$operation => {
                        let $a = first;
                        $(let $b = second;)?
                        $value
                    })*
                }
            }
        }
    };
}

operations! {
    Add [] 5 |a, b| a + b;
    Subtract [] 5 |a, b| a - b;
    Multiply [] 5 |a, b| a * b;
    Divide [] 10 |a, b| a / b;
    Negate [] 5 |a| -a;
    Less [] 5 |a, b| unless_nan(a, b, f64::from(a < b));
    AtMost [] 5 |a, b| unless_nan(a, b, f64::from(a <= b));
    Greater [] 5 |a, b| unless_nan(a, b, f64::from(a > b));
    AtLeast [] 5 |a, b| unless_nan(a, b, f64::from(a >= b));
    Equal [] 5 |a, b| unless_nan(a, b, f64::from(a == b));
    Unequal [] 5 |a, b| unless_nan(a, b, f64::from(a != b));
    // The halves of `if`. The branch that is not taken may be NaN.
    When [] 5 |test, b| unless_nan(test, test, if test == 0.0 { 0.0 } else { b });
    Unless [] 5 |test, b| if test == 0.0 { b } else { 0.0 };
    Min ["min"] 5 |a, b| unless_nan(a, b, a.min(b));
    Max ["max"] 5 |a, b| unless_nan(a, b, a.max(b));
    Modulo ["mod"] 40 |a, b| modulo(a, b);
    Power ["pow"] 150 |a, b| unless_nan(a, b, libm::pow(a, b));
    Hypot ["hypot"] 50 |a, b| libm::hypot(a, b);
    Atan2 ["atan2", "arctan2"] 80 |a, b| libm::atan2(a, b);
    Abs ["abs"] 5 |a| a.abs();
    Sign ["sign"] 5 |a| if a == 0.0 { 0.0 } else { a.signum() };
    Floor ["floor"] 10 |a| a.floor();
    Ceil ["ceil"] 10 |a| a.ceil();
    Round ["round"] 10 |a| a.round();
    Sqrt ["sqrt"] 15 |a| a.sqrt();
    Cbrt ["cbrt"] 60 |a| libm::cbrt(a);
    Exp ["exp"] 40 |a| libm::exp(a);
    Log ["log", "ln"] 40 |a| libm::log(a);
    Log2 ["log2"] 40 |a| libm::log2(a);
    Log10 ["log10"] 40 |a| libm::log10(a);
    Sin ["sin"] 50 |a| libm::sin(a);
    Cos ["cos"] 50 |a| libm::cos(a);
    Tan ["tan"] 70 |a| libm::tan(a);
    Asin ["asin", "arcsin"] 50 |a| libm::asin(a);
    Acos ["acos", "arccos"] 50 |a| libm::acos(a);
    Atan ["atan", "arctan"] 50 |a| libm::atan(a);
    Sinh ["sinh"] 70 |a| libm::sinh(a);
    Cosh ["cosh"] 70 |a| libm::cosh(a);
    Tanh ["tanh"] 70 |a| libm::tanh(a);
    Erf ["erf"] 70 |a| libm::erf(a);
    Gamma ["gamma"] 200 |a| libm::tgamma(a);
}

/// An undefined operand must not vanish in a comparison, or its point could become the answer.
fn unless_nan(a: f64, b: f64, value: f64) -> f64 {
    if a.is_nan() || b.is_nan() { f64::NAN } else { value }
}

/// The remainder with the divisor's sign.
fn modulo(a: f64, b: f64) -> f64 {
    let remainder = a % b;
    if remainder != 0.0 && (remainder < 0.0) != (b < 0.0) { remainder + b } else { remainder }
}
