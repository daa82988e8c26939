//! Every operation against `num-bigint`.

use num_bigint::{BigInt, Sign};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::Int;

fn unsigned(int: &Int) -> BigInt {
    BigInt::from_bytes_le(Sign::Plus, &int.to_le_bytes())
}

fn signed(int: &Int) -> BigInt {
    let value = unsigned(int);
    if value.bit(u64::from(int.width()) - 1) { value - (BigInt::from(1) << int.width()) } else { value }
}

fn wrap(width: u32, value: BigInt) -> Int {
    Int::from_le_bytes(width, &(value & ((BigInt::from(1) << width) - 1u8)).to_bytes_le().1)
}

fn width() -> impl Strategy<Value = u32> {
    prop_oneof![1..=8u32, 1..=330u32, prop::sample::select(&[32, 63, 64, 65, 127, 128, 129, 192, 256])]
}

/// Favours the limbs that make carries travel and quotient guesses fail.
fn value() -> impl Strategy<Value = BigInt> {
    let limb = prop_oneof![any::<u64>(), prop::sample::select(&[0, 1, 1 << 63, u64::MAX >> 1, u64::MAX])];
    (prop::collection::vec(limb, 0..6), any::<bool>()).prop_map(|(limbs, negative)| {
        let magnitude = limbs.into_iter().fold(BigInt::ZERO, |value, limb| (value << 64) + limb);
        if negative { -magnitude } else { magnitude }
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn arithmetic(width in width(), a in value(), b in value()) {
        let (a, b) = (wrap(width, a), wrap(width, b));
        let (ua, ub, sa, sb) = (unsigned(&a), unsigned(&b), signed(&a), signed(&b));
        assert_eq!(a.wrapping_add(&b), wrap(width, &ua + &ub));
        assert_eq!(a.wrapping_sub(&b), wrap(width, &ua - &ub));
        assert_eq!(a.wrapping_mul(&b), wrap(width, &ua * &ub));
        assert_eq!(a.wrapping_neg(), wrap(width, -&ua));
        assert_eq!((a.unsigned_cmp(&b), a.signed_cmp(&b)), (ua.cmp(&ub), sa.cmp(&sb)));

        let overflows = |read: fn(&Int) -> BigInt, exact: BigInt| read(&wrap(width, exact.clone())) != exact;
        assert_eq!(a.unsigned_add_overflows(&b), overflows(unsigned, &ua + &ub));
        assert_eq!(a.unsigned_sub_overflows(&b), overflows(unsigned, &ua - &ub));
        assert_eq!(a.unsigned_mul_overflows(&b), overflows(unsigned, &ua * &ub));
        assert_eq!(a.signed_add_overflows(&b), overflows(signed, &sa + &sb));
        assert_eq!(a.signed_sub_overflows(&b), overflows(signed, &sa - &sb));
        assert_eq!(a.signed_mul_overflows(&b), overflows(signed, &sa * &sb));

        let defined = ub != BigInt::ZERO;
        assert_eq!(a.udiv(&b), defined.then(|| wrap(width, &ua / &ub)));
        assert_eq!(a.urem(&b), defined.then(|| wrap(width, &ua % &ub)));
        let defined = defined && !overflows(signed, &sa / &sb);
        assert_eq!(a.sdiv(&b), defined.then(|| wrap(width, &sa / &sb)));
        assert_eq!(a.srem(&b), defined.then(|| wrap(width, &sa % &sb)));
    }

    #[test]
    fn bits(width in width(), a in value(), b in value(), amount in width()) {
        let (a, b, amount) = (wrap(width, a), wrap(width, b), amount - 1);
        let (ua, ub, sa) = (unsigned(&a), unsigned(&b), signed(&a));
        assert_eq!(a.and(&b), wrap(width, &ua & &ub));
        assert_eq!(a.or(&b), wrap(width, &ua | &ub));
        assert_eq!(a.xor(&b), wrap(width, &ua ^ &ub));
        assert_eq!(a.not(), wrap(width, !&ua));
        assert_eq!(a.shl(amount), wrap(width, &ua << amount));
        assert_eq!(a.lshr(amount), wrap(width, &ua >> amount));
        assert_eq!(a.ashr(amount), wrap(width, &sa >> amount));
        assert_eq!(a.bit(amount), ua.bit(amount.into()));
        assert_eq!(a.leading_zeros(), width - ua.bits() as u32);
        assert_eq!(a.trailing_zeros(), ua.trailing_zeros().map_or(width, |zeros| zeros as u32));
        assert_eq!(u64::from(a.count_ones()), ua.magnitude().count_ones());
        assert_eq!([a.is_zero(), a.is_one(), a.is_all_ones()], [ua == 0.into(), ua == 1.into(), sa == (-1).into()]);
    }

    #[test]
    fn conversions(width in width(), to in width(), a in value(), primitive: i128) {
        let a = wrap(width, a);
        let (ua, sa) = (unsigned(&a), signed(&a));
        assert_eq!((a.to_u64(), a.to_u128()), ((&ua).try_into().ok(), (&ua).try_into().ok()));
        assert_eq!((a.to_i64(), a.to_i128()), ((&sa).try_into().ok(), (&sa).try_into().ok()));
        assert_eq!((a.zext(to), a.sext(to)), (wrap(to, ua), wrap(to, sa)));
        assert_eq!(Int::new(to, primitive as u64), wrap(to, (primitive as u64).into()));
        assert_eq!(Int::from_i64(to, primitive as i64), wrap(to, (primitive as i64).into()));
        assert_eq!(Int::from_u128(to, primitive as u128), wrap(to, (primitive as u128).into()));
        assert_eq!(Int::from_i128(to, primitive), wrap(to, primitive.into()));
    }

    #[test]
    fn text(width in width(), value in value()) {
        let (digits, negative) = (value.magnitude(), value.sign() == Sign::Minus);
        let int = wrap(width, value.clone());
        assert_eq!(Int::from_decimal(width, digits.to_string().as_bytes(), negative), int);
        assert_eq!(Int::from_hex(width, format!("{digits:x}").as_bytes()).negate_if(negative), int);
        let mut written = Vec::new();
        int.write_signed(&mut written);
        assert_eq!(written, signed(&int).to_string().as_bytes());
        assert_eq!(int.to_string(), signed(&int).to_string());
    }
}

#[test]
fn small_values_of_the_widest_type_stay_cheap() {
    let value = Int::from_decimal(crate::MAX_INT_WIDTH, b"123456789012345678901234567890", true);
    let tenth = value.sdiv(&Int::new(crate::MAX_INT_WIDTH, 10)).unwrap();
    assert_eq!(tenth.to_string(), "-12345678901234567890123456789");
}

#[test]
fn an_int_takes_three_words() {
    assert!(size_of::<Int>() <= 24);
}
