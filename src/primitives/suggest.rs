//! "Did you mean".

/// The candidate that `name` is most likely a misspelling of, if any is close. Case is ignored.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let name = name.to_lowercase();
    let limit = name.len().div_ceil(3).max(2);
    let near =
        candidates.into_iter().filter(|candidate| candidate.len().abs_diff(name.len()) <= limit);
    near.map(|candidate| (strsim::osa_distance(&name, &candidate.to_lowercase()), candidate))
        .filter(|&(distance, _)| distance <= limit)
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, candidate)| candidate)
}
