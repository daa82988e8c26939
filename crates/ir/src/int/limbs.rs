//! Schoolbook arithmetic on unsigned numbers held as 64-bit limbs, least significant first.

#[inline]
pub(super) fn join(high: u64, low: u64) -> u128 {
    u128::from(high) << 64 | u128::from(low)
}

/// Drops leading zero limbs, so that work follows the size of the value and not of its type.
pub(super) fn trim(limbs: &[u64]) -> &[u64] {
    &limbs[..limbs.iter().rposition(|&limb| limb != 0).map_or(0, |top| top + 1)]
}

/// Computes `limbs * factor + addend` in place, and returns the limb carried out.
pub(super) fn mul_add(limbs: &mut [u64], factor: u64, addend: u64) -> u64 {
    let mut carry = addend;
    for limb in limbs {
        (*limb, carry) = limb.carrying_mul(factor, carry);
    }
    carry
}

/// Divides in place, and returns the remainder.
pub(super) fn div_by_limb(limbs: &mut [u64], divisor: u64) -> u64 {
    let mut remainder = 0;
    for limb in limbs.iter_mut().rev() {
        let dividend = join(remainder, *limb);
        (*limb, remainder) = ((dividend / u128::from(divisor)) as u64, (dividend % u128::from(divisor)) as u64);
    }
    remainder
}

/// The product, cut to the length of `a`.
pub(super) fn mul(a: &[u64], b: &[u64]) -> Vec<u64> {
    let mut product = vec![0; a.len()];
    let b = trim(b);
    for (place, &factor) in trim(a).iter().enumerate() {
        let mut carry = 0;
        for (sum, &limb) in product[place..].iter_mut().zip(b.iter().chain(&[0])) {
            (*sum, carry) = limb.carrying_mul_add(factor, carry, *sum);
        }
    }
    product
}

/// The quotient and remainder, by long division. `divisor` is not zero.
pub(super) fn div_rem(dividend: &[u64], divisor: &[u64]) -> (Vec<u64>, Vec<u64>) {
    let (mut rest, mut divisor) = (trim(dividend).to_vec(), trim(divisor).to_vec());
    let top = divisor.len() - 1;
    // With the divisor's top bit set, a digit guessed from the top limbs is at most 2 too large.
    let scale = 1 << divisor[top].leading_zeros();
    mul_add(&mut divisor, scale, 0);
    let carry = mul_add(&mut rest, scale, 0);
    rest.push(carry);
    divisor.push(0);

    let mut quotient = vec![0; rest.len().saturating_sub(top + 1)];
    for (place, digit) in quotient.iter_mut().enumerate().rev() {
        let window = &mut rest[place..place + divisor.len()];
        *digit = u64::try_from(join(window[top + 1], window[top]) / u128::from(divisor[top])).unwrap_or(u64::MAX);
        let mut is_negative = subtract_multiple(window, &divisor, *digit);
        while is_negative {
            *digit -= 1;
            is_negative = !add(window, &divisor);
        }
    }
    div_by_limb(&mut rest, scale);
    (quotient, rest)
}

/// Computes `a - b * factor` in place, and returns whether it went below zero. The top limb of `b` is zero.
fn subtract_multiple(a: &mut [u64], b: &[u64], factor: u64) -> bool {
    let (mut carry, mut borrow) = (0, false);
    for (a, b) in a.iter_mut().zip(b) {
        let product;
        (product, carry) = b.carrying_mul(factor, carry);
        (*a, borrow) = a.borrowing_sub(product, borrow);
    }
    borrow
}

/// Adds in place, and returns the carry.
fn add(a: &mut [u64], b: &[u64]) -> bool {
    let mut carry = false;
    for (a, &b) in a.iter_mut().zip(b) {
        (*a, carry) = a.carrying_add(b, carry);
    }
    carry
}
