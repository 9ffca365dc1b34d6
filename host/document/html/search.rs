//! Finding the next of a few bytes, inlined into the caller.
//!
//! Runs between delimiters in HTML are mostly shorter than one vector, so a call into `memchr` would cost
//! more than the search itself.

/// The position of the first of `needles` at or after `at`, or the input's length. With `BLANKS`, a space or
/// control character is a needle too.
#[inline(always)]
pub fn find<const BLANKS: bool, const N: usize>(input: &[u8], mut at: usize, needles: [u8; N]) -> usize {
    #[cfg(target_arch = "x86_64")]
    while let Some(chunk) = input.get(at..at + 16) {
        use std::arch::x86_64::*;
        // SAFETY: every x86-64 processor has SSE2, and `chunk` is the 16 bytes that the unaligned load reads.
        let hits = unsafe {
            let bytes = _mm_loadu_si128(chunk.as_ptr().cast());
            let mut hits = match BLANKS {
                true => _mm_cmpeq_epi8(_mm_min_epu8(bytes, _mm_set1_epi8(b' ' as i8)), bytes),
                false => _mm_setzero_si128(),
            };
            for needle in needles {
                hits = _mm_or_si128(hits, _mm_cmpeq_epi8(bytes, _mm_set1_epi8(needle as i8)));
            }
            _mm_movemask_epi8(hits)
        };
        if hits != 0 {
            return at + hits.trailing_zeros() as usize;
        }
        at += 16;
    }
    find_by_words::<BLANKS, N>(input, at, needles)
}

/// The same search on any processor, eight bytes at a time.
#[cfg_attr(target_arch = "x86_64", cold, inline(never))]
#[cfg_attr(not(target_arch = "x86_64"), inline(always))]
pub fn find_by_words<const BLANKS: bool, const N: usize>(
    input: &[u8],
    mut at: usize,
    needles: [u8; N],
) -> usize {
    const ONES: u64 = u64::MAX / 255;
    // Sets the top bit of the first byte below `limit`. A borrow can only mark later bytes.
    let below = |word: u64, limit: u8| word.wrapping_sub(ONES * u64::from(limit)) & !word & (ONES << 7);
    while let Some(chunk) = input.get(at..).and_then(<[u8]>::first_chunk) {
        let word = u64::from_le_bytes(*chunk);
        let blanks = if BLANKS { below(word, b' ' + 1) } else { 0 };
        let hits =
            needles.iter().fold(blanks, |hits, &needle| hits | below(word ^ (ONES * u64::from(needle)), 1));
        if hits != 0 {
            return at + hits.trailing_zeros() as usize / 8;
        }
        at += 8;
    }
    (at..input.len())
        .find(|&at| BLANKS && input[at] <= b' ' || needles.contains(&input[at]))
        .unwrap_or(input.len())
}

/// The position of the first of `needles` or white space at or after `at`, or the input's length.
#[inline(always)]
pub fn find_or_space<const N: usize>(input: &[u8], mut at: usize, needles: [u8; N]) -> usize {
    loop {
        at = find::<true, N>(input, at, needles);
        match input.get(at) {
            Some(byte) if *byte < b' ' && !byte.is_ascii_whitespace() => at += 1,
            _ => return at,
        }
    }
}
