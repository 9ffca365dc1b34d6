use super::super::search::{find, find_by_words};

#[test]
fn both_searches_find_the_first_needle() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..5000 {
        let input: Vec<u8> = (0..random.usize(..50)).map(|_| random.u8(..)).collect();
        let (at, needles) = (random.usize(..=input.len()), [random.u8(..), 0, b'<']);
        let first = |blanks: bool| {
            let is_needle = |&at: &usize| needles.contains(&input[at]) || blanks && input[at] <= b' ';
            (at..input.len()).find(is_needle).unwrap_or(input.len())
        };
        assert_eq!(
            [find::<true, 3>, find_by_words::<true, 3>].map(|search| search(&input, at, needles)),
            [first(true); 2]
        );
        assert_eq!(
            [find::<false, 3>, find_by_words::<false, 3>].map(|search| search(&input, at, needles)),
            [first(false); 2]
        );
    }
}
