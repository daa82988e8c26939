//! Taking the numbers of a record, one after another.

use crate::error::Decoded;

/// What is left of a record.
#[derive(Clone, Copy)]
pub(crate) struct Fields<'r>(pub(crate) &'r [u64]);

impl<'r> Fields<'r> {
    #[inline(always)]
    pub(crate) fn next(&mut self) -> Decoded<u64> {
        self.optional().ok_or_else(|| "this record is too short".into())
    }

    /// The next number, unless the record was written before there was one.
    #[inline(always)]
    pub(crate) fn optional(&mut self) -> Option<u64> {
        self.0.split_off_first().copied()
    }

    #[inline(always)]
    pub(crate) fn or_zero(&mut self) -> u64 {
        self.optional().unwrap_or(0)
    }

    pub(crate) fn next_u32(&mut self) -> Decoded<u32> {
        self.next()?.try_into().map_err(|_| "a number has more than 32 bits".into())
    }

    pub(crate) fn take(&mut self, count: u64) -> Decoded<Fields<'r>> {
        let taken = usize::try_from(count).ok().and_then(|count| self.0.split_off(..count));
        taken.map(Fields).ok_or_else(|| "this record is too short".into())
    }

    #[inline(always)]
    pub(crate) fn is_empty(self) -> bool {
        self.0.is_empty()
    }

    #[inline(always)]
    pub(crate) fn len(self) -> usize {
        self.0.len()
    }

    /// The rest, as the characters of a string.
    pub(crate) fn bytes(self) -> impl Iterator<Item = u8> {
        self.0.iter().map(|&number| number as u8)
    }

    /// The characters up to a NUL, which is stepped over.
    pub(crate) fn until_nul(&mut self) -> Decoded<Fields<'r>> {
        let text = self.take(self.0.iter().take_while(|&&number| number != 0).count() as u64)?;
        self.next().map(|_| text)
    }
}

/// A signed number has its sign in the lowest bit, and "minus zero" is the least number.
#[inline]
pub(crate) fn from_signed(field: u64) -> i64 {
    match (field & 1, (field >> 1) as i64) {
        (0, magnitude) => magnitude,
        (_, 0) => i64::MIN,
        (_, magnitude) => -magnitude,
    }
}

#[inline]
pub(crate) fn to_signed(number: i64) -> u64 {
    number.unsigned_abs() << 1 | u64::from(number < 0)
}
